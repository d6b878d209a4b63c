#include "storage/compression.h"

#include <arrow/io/compressed.h>
#include <arrow/util/compression.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "storage/forward_stream.h"

namespace rowferry {
namespace {

using arrow::util::Codec;

bool IsGzip(std::string_view start) { return start.starts_with("\x1f\x8b\x08"); }

bool IsBzip2(std::string_view start) {
  // "BZh" could start a text, so look for the mark of a block or of the end too.
  return start.starts_with("BZh") && start.size() >= kSignatureBytes &&
         (start.substr(4, 6) == "1AY&SY" || start.substr(4, 6) == "\x17rE8P\x90");
}

bool IsZstd(std::string_view start) {
  // pzstd starts with a skippable frame.
  return start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("\x50\x2a\x4d\x18");
}

struct Method {
  std::string_view name;
  std::string_view suffix;
  arrow::Compression::type codec;
  int level;  ///< What the method's own program takes by default.
  bool (*recognise)(std::string_view start);
};

constexpr std::array<Method, 4> kMethods{{
    {"gzip", ".gz", arrow::Compression::GZIP, 6, IsGzip},
    {"bzip2", ".bz2", arrow::Compression::BZ2, 9, IsBzip2},
    {"zstd", ".zst", arrow::Compression::ZSTD, 3, IsZstd},
    {"zstd", ".zstd", arrow::Compression::ZSTD, 3, IsZstd},
}};

const Method* MethodOfName(std::string_view path) {
  const std::string lower = ToLower(path);
  const auto* method =
      std::ranges::find_if(kMethods, [&](const Method& m) { return lower.ends_with(m.suffix); });
  return method == kMethods.end() ? nullptr : method;
}

class DecompressedStream final : public ForwardStream {
 public:
  DecompressedStream(std::shared_ptr<arrow::io::InputStream> in, std::string_view method,
                     std::string path)
      : in_(std::move(in)), method_(method), path_(std::move(path)) {}

 private:
  Result<int64_t> ReadSome(int64_t size, char* out) override {
    auto count = in_->Read(size, out);
    // A failure with details is that of the disk or pipe below.
    if (count.ok() || count.status().detail()) return At({.location = path_}, std::move(count));
    return DataError("the {} data is cut short or damaged ({})", method_,
                     Trim(count.status().message()))
        .At({.location = path_})
        .Remedy("get a complete copy of the file");
  }

  std::shared_ptr<arrow::io::InputStream> in_;
  std::string_view method_;
  std::string path_;
};

}  // namespace

std::string_view CompressionSuffix(std::string_view path) {
  const Method* method = MethodOfName(path);
  return method == nullptr ? "" : method->suffix;
}

std::string_view SuffixOfMethod(std::string_view name) {
  const auto* method = std::ranges::find(kMethods, name, &Method::name);
  return method == kMethods.end() ? "" : method->suffix;
}

Result<std::shared_ptr<arrow::io::OutputStream>> Compress(
    std::shared_ptr<arrow::io::OutputStream> out, std::string_view path) {
  const Method* method = MethodOfName(path);
  if (method == nullptr) return out;
  ARROW_ASSIGN_OR_RAISE(const auto codec, Codec::Create(method->codec, method->level));
  return arrow::io::CompressedOutputStream::Make(codec.get(), out);
}

Result<std::shared_ptr<arrow::io::InputStream>> Decompress(
    std::shared_ptr<arrow::io::InputStream> in, std::string_view signature,
    const std::string& path) {
  if (signature.starts_with("\xfd\x37zXZ")) {
    return DataError("the file is compressed with xz; only gzip, bzip2 and zstd are read")
        .At({.location = path})
        .Remedy("pipe it through xz -dc, and read -");
  }
  const auto* method =
      std::ranges::find_if(kMethods, [&](const Method& m) { return m.recognise(signature); });
  if (method == kMethods.end()) return in;
  ARROW_ASSIGN_OR_RAISE(const auto codec, Codec::Create(method->codec));
  ARROW_ASSIGN_OR_RAISE(auto stream, arrow::io::CompressedInputStream::Make(codec.get(), in));
  return std::make_shared<DecompressedStream>(std::move(stream), method->name, path);
}

}  // namespace rowferry
