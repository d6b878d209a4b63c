#include "storage/remote/built_in.h"

#include <map>
#include <mutex>

#include "auth/kerberos.h"
#include "core/common_options.h"
#include "hadoop/configuration.h"
#include "storage/har/har.h"
#include "storage/remote/file_url.h"
#include "storage/remote/options.h"
#include "storage/s3/s3.h"
#include "storage/webhdfs/webhdfs.h"

namespace rowferry {
namespace {

struct InUse {
  std::mutex mutex;
  /// Nothing of a run outlives its context, so a live entry never belongs to an earlier one.
  std::map<std::pair<const Context*, std::string>, std::weak_ptr<RemoteFileSystem>> by_server;
};

std::shared_ptr<RemoteFileSystem> Make(const FileUrl& url, Context& context) {
  if (url.scheme == "har") return MakeArchiveFiles(url, context);
  return url.scheme.starts_with("s3") ? MakeS3Files(url, context) : MakeWebHdfsFiles(url, context);
}

}  // namespace

const OptionList& StorageOptions() {
  static const OptionList options{&kS3Endpoint, &hadoop::kConf, &kDefine, &kPrincipal, &kKeytab};
  return options;
}

std::shared_ptr<RemoteFileSystem> BuiltInFileSystem(const std::string& location, Context& context) {
  const std::optional<FileUrl> url = FileUrl::Parse(location);
  if (!url) return nullptr;
  // Never destroyed, because a host such as the JVM may exit while runs go on.
  static auto* in_use = new InUse;
  const std::scoped_lock lock(in_use->mutex);
  std::erase_if(in_use->by_server, [](const auto& entry) { return entry.second.expired(); });
  auto& shared = in_use->by_server[{&context, url->root()}];
  std::shared_ptr<RemoteFileSystem> files = shared.lock();
  if (!files) shared = files = Make(*url, context);
  return files;
}

}  // namespace rowferry
