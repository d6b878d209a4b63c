#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "rowferry/rowferry.h"

namespace rowferry {

/// Each test has an empty folder.
class InScratchFolder : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string Path(const std::string& name) const { return folder_ + '/' + name; }

  [[nodiscard]] std::string FileWith(const std::string& name, const std::string& content) const {
    std::ofstream(Path(name)) << content;
    return Path(name);
  }

 private:
  std::string folder_ = testing::TempDir() + "rowferry-XXXXXX";
};

template <typename Call>
Error FailureOf(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "nothing was thrown";
  return Error("");
}

}  // namespace rowferry
