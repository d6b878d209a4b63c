#include "connectors/arrow/lazy_body.h"

#include <arrow/util/future.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <optional>

#include "connectors/arrow/flat_table.h"
#include "core/bytes.h"
#include "spill/spill_file.h"

namespace rowferry {
namespace {

/// The metadata of a message. The numbers of the fields are from Arrow's Message.fbs.
class BatchMetadata {
 public:
  explicit BatchMetadata(std::string_view bytes) : message_(bytes, 0), batch_(message_.Table(2)) {}

  /// Whether it is that of a record batch with a body of this size.
  [[nodiscard]] bool Describes(int64_t body_bytes) const {
    constexpr int16_t kVersion5 = 4;
    constexpr uint8_t kRecordBatch = 3;
    return message_.Get<int16_t>(0) == kVersion5 && message_.Get<uint8_t>(1) == kRecordBatch &&
           message_.Get<int64_t>(3) == body_bytes;
  }

  [[nodiscard]] bool is_compressed() const { return batch_.SlotOf(kCompressionField) != 0; }

  /// Whether the buffers of a compressed batch claim at least `bytes` together.
  Result<bool> ExpandsTo(int64_t bytes, int64_t body_bytes, const RangeFetcher& fetch) const {
    std::array<char, sizeof(int64_t)> claim{};
    for (ByteReader buffers(batch_.Structs(2, 2 * sizeof(int64_t))); !buffers.rest().empty();) {
      const auto offset = buffers.LittleEndian<int64_t>();
      const auto size = buffers.LittleEndian<int64_t>();
      if (size < std::ssize(claim) || offset < 0 || offset > body_bytes - size) continue;
      ARROW_RETURN_NOT_OK(fetch(offset, claim));
      bytes -= std::max(size, Load<int64_t>(claim.data()));
      if (bytes <= 0) return true;
    }
    return false;
  }

  /// Erases the compression from `bytes`, which this object reads, and returns it.
  Result<arrow::Compression::type> TakeCompression(std::span<char> bytes) const {
    if (!is_compressed()) return arrow::Compression::UNCOMPRESSED;
    const FlatTable compression = batch_.Table(kCompressionField);
    const auto codec = compression.Get<uint8_t>(0);
    if (codec > 1 || compression.Get<uint8_t>(1) != 0) {
      return Status::Invalid("a batch has an unknown compression");
    }
    std::ranges::fill(bytes.subspan(batch_.SlotOf(kCompressionField), sizeof(uint16_t)), 0);
    return codec == 0 ? arrow::Compression::LZ4_FRAME : arrow::Compression::ZSTD;
  }

 private:
  static constexpr int kCompressionField = 3;

  FlatTable message_;
  FlatTable batch_;
};

/// Returns a lazy stand-in for `message` if its body is compressed and would expand too far, or
/// else null. The body starts at `body_start`.
Result<std::shared_ptr<LazyBody>> DeferExpansion(const std::shared_ptr<arrow::Buffer>& message,
                                                 int64_t body_start, std::string_view metadata,
                                                 const LazyBodies& bodies) {
  const BatchMetadata batch(metadata);
  const int64_t size = message->size() - body_start;
  if (!batch.Describes(size) || !batch.is_compressed()) return nullptr;
  const auto fetch_from = [message](int64_t start) {
    return [message, start](int64_t offset, std::span<char> out) {
      std::string_view(*message).copy(out.data(), out.size(), start + offset);
      return Status::OK();
    };
  };
  ARROW_ASSIGN_OR_RAISE(const bool is_large,
                        batch.ExpandsTo(bodies.least_expanded_bytes, size, fetch_from(body_start)));
  if (!is_large) return nullptr;
  return LazyBody::Make(message->size(), fetch_from(0));
}

class LazyFile final : public ViewFile {
 public:
  LazyFile(std::shared_ptr<arrow::io::RandomAccessFile> file, int64_t size, LazyBodies& bodies)
      : ViewFile(size), file_(std::move(file)), size_(size), bodies_(bodies) {}

  using ViewFile::ReadAt;

  /// Arrow would start a thread of its own for the footer, only to wait for it.
  arrow::Future<std::shared_ptr<arrow::Buffer>> ReadAsync(const arrow::io::IOContext& /*context*/,
                                                          int64_t position, int64_t size,
                                                          bool allow_short_read) override {
    return ReadAt(position, size, allow_short_read);
  }

  /// Arrow reads a message with one call: a marker, the metadata's size, the metadata and the body.
  BufferResult ReadAt(int64_t position, int64_t size, bool allow_short_read) override {
    if (size < kPrefixBytes || position < 0 || size > size_ - position) {
      return ViewFile::ReadAt(position, size, allow_short_read);
    }
    if (size >= bodies_.least_bytes) {
      ARROW_ASSIGN_OR_RAISE(const auto body, LeaveInFile(position, size));
      if (body) return bodies_.latest = body;
    }
    ARROW_ASSIGN_OR_RAISE(auto whole, ViewFile::ReadAt(position, size, allow_short_read));
    const int64_t head = HeadBytes(*whole);
    if (head >= size) return whole;
    ARROW_ASSIGN_OR_RAISE(const auto body,
                          DeferExpansion(whole, head, MetadataOf(*whole, head), bodies_));
    if (!body) return whole;
    ARROW_RETURN_NOT_OK(body->Fill(head));
    ARROW_RETURN_NOT_OK(TakeCompression(*body, head));
    return bodies_.latest = body;
  }

 private:
  static constexpr int64_t kPrefixBytes = 8;

  static int64_t HeadBytes(const arrow::Buffer& message) {
    return kPrefixBytes + Load<uint32_t>(message.data_as<char>() + 4);
  }

  static std::string_view MetadataOf(const arrow::Buffer& message, int64_t head) {
    return std::string_view(message).substr(kPrefixBytes, head - kPrefixBytes);
  }

  static Status TakeCompression(LazyBody& body, int64_t head) {
    return BatchMetadata(MetadataOf(body, head))
        .TakeCompression(body.room().subspan(kPrefixBytes))
        .Value(&body.compression);
  }

  /// Returns null unless the message is a record batch that is better read in slices.
  Result<std::shared_ptr<LazyBody>> LeaveInFile(int64_t position, int64_t size) {
    ARROW_ASSIGN_OR_RAISE(const auto prefix, ViewFile::ReadAt(position, kPrefixBytes, false));
    const int64_t head = HeadBytes(*prefix);
    if (head > size / 2) return nullptr;
    ARROW_ASSIGN_OR_RAISE(auto body, LazyBody::Make(size, [file = file_, position](
                                                              int64_t offset, std::span<char> out) {
                            return ReadExactly(*file, position + offset, out);
                          }));
    ARROW_RETURN_NOT_OK(body->Fill(head));
    const BatchMetadata batch(MetadataOf(*body, head));
    if (!batch.Describes(size - head)) return nullptr;
    if (batch.is_compressed() && size < bodies_.least_expanded_bytes) return nullptr;
    ARROW_RETURN_NOT_OK(TakeCompression(*body, head));
    return body;
  }

  static Status ReadExactly(arrow::io::RandomAccessFile& file, int64_t position,
                            std::span<char> out) {
    return file.ReadAt(position, std::ssize(out), /*allow_short_read=*/false, out.data()).status();
  }

  Status Fill(int64_t position, std::span<char> out) override {
    return ReadExactly(*file_, position, out);
  }

  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  int64_t size_;
  LazyBodies& bodies_;
};

class LazyStream final : public arrow::io::InputStream {
 public:
  LazyStream(std::shared_ptr<arrow::io::InputStream> in, LazyBodies& bodies, const Context& context)
      : in_(std::move(in)), bodies_(bodies), context_(context) {}

  Result<int64_t> Read(int64_t size, void* out) override { return in_->Read(size, out); }

  /// Arrow reads a message's metadata with one call, and its body with the next.
  Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override {
    const auto previous = std::move(previous_);
    const std::string_view metadata = previous ? std::string_view(*previous) : "";
    const BatchMetadata batch(metadata);
    std::shared_ptr<LazyBody> body;
    if (size >= bodies_.least_bytes && batch.Describes(size)) {
      ARROW_ASSIGN_OR_RAISE(body, Spool(size));
    } else {
      ARROW_ASSIGN_OR_RAISE(auto bytes, in_->Read(size));
      ARROW_ASSIGN_OR_RAISE(body, DeferExpansion(bytes, 0, metadata, bodies_));
      if (!body && size < bodies_.least_bytes && bytes->is_mutable()) previous_ = bytes;
      if (!body) return bytes;
    }
    // Arrow still holds the same metadata, and looks at its compression only later.
    ARROW_ASSIGN_OR_RAISE(body->compression,
                          batch.TakeCompression(previous->mutable_span_as<char>()));
    return bodies_.latest = body;
  }

  [[nodiscard]] Result<int64_t> Tell() const override { return in_->Tell(); }
  Status Close() override { return in_->Close(); }
  [[nodiscard]] bool closed() const override { return in_->closed(); }

 private:
  Result<std::shared_ptr<LazyBody>> Spool(int64_t size) {
    ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<SpillFile> spool,
                          SpillFile::Create(context_.temp_dir()));
    std::string piece(size_t{256} << 10, '\0');
    while (spool->size() < size) {
      ARROW_RETURN_NOT_OK(context_.CheckCancelled());
      const int64_t wanted = std::min(size - spool->size(), std::ssize(piece));
      ARROW_ASSIGN_OR_RAISE(const int64_t count, in_->Read(wanted, piece.data()));
      if (count < wanted) return Status::Invalid("it ends within a record batch");
      ARROW_RETURN_NOT_OK(spool->Append(std::string_view(piece).substr(0, count)));
    }
    return LazyBody::Make(
        size, [spool](int64_t offset, std::span<char> out) { return spool->ReadAt(offset, out); });
  }

  std::shared_ptr<arrow::io::InputStream> in_;
  LazyBodies& bodies_;
  const Context& context_;
  std::shared_ptr<arrow::Buffer> previous_;
};

}  // namespace

LazyBody::LazyBody(char* memory, int64_t size, RangeFetcher fetch)
    : arrow::Buffer(reinterpret_cast<const uint8_t*>(memory), size),
      memory_(memory),
      fetch_(std::move(fetch)) {}

LazyBody::~LazyBody() { munmap(memory_, size()); }

Result<std::shared_ptr<LazyBody>> LazyBody::Make(int64_t size, RangeFetcher fetch) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return Status::OutOfMemory("");
  return std::shared_ptr<LazyBody>(
      new LazyBody(static_cast<char*>(memory), size, std::move(fetch)));
}

bool LazyBody::Contains(const arrow::Buffer& part) const {
  return part.address() >= address() && part.address() + part.size() <= address() + size();
}

Status LazyBody::Fetch(const arrow::Buffer& part, int64_t offset, std::span<char> out) const {
  if (out.empty()) return Status::OK();
  return fetch_(static_cast<int64_t>(part.address() - address()) + offset, out);
}

Status LazyBody::Fill(int64_t size) { return fetch_(0, {memory_, static_cast<size_t>(size)}); }

std::shared_ptr<arrow::io::RandomAccessFile> WithLazyBodies(
    std::shared_ptr<arrow::io::RandomAccessFile> file, int64_t size, LazyBodies& bodies) {
  return std::make_shared<LazyFile>(std::move(file), size, bodies);
}

std::shared_ptr<arrow::io::InputStream> WithLazyBodies(
    std::shared_ptr<arrow::io::InputStream> stream, LazyBodies& bodies, const Context& context) {
  return std::make_shared<LazyStream>(std::move(stream), bodies, context);
}

}  // namespace rowferry
