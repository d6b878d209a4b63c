#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "storage/input_file.h"

namespace rowferry {

/// Has other processes survey the files, and returns what SurveyingSource::Survey gave there. The
/// surveys together cover the files in their order.
using Surveyor = std::function<Result<std::vector<std::string>>(const InputFiles&)>;

/// A source whose plan takes a pass over every file, which workers can share.
class SurveyingSource {
 public:
  virtual ~SurveyingSource() = default;
  /// What a leader's MakePlan needs to know of this source's files. Opaque.
  virtual Result<std::string> Survey() = 0;
};

}  // namespace rowferry
