#pragma once

#include "core/options.h"

namespace rowferry {

inline constexpr Option kS3Endpoint{
    .name = "s3-endpoint",
    .value_name = "URL",
    .help =
        "Reach S3 at this server, such as http://localhost:9000. The default is "
        "AWS_ENDPOINT_URL, or else AWS."};

/// Those that say how to reach S3 and HDFS. Any file of a run may be there.
const OptionList& StorageOptions();

}  // namespace rowferry
