#include "connectors/hbase/rpc/protobuf.h"

#include <optional>

namespace rowferry::hbase {
namespace {

enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kSized = 2, kFixed32 = 5 };

struct Field {
  uint64_t tag = 0;
  uint64_t number = 0;
  std::string_view bytes;
};

Field TakeField(ByteReader& reader) {
  const uint64_t key = reader.Varint();
  Field field{.tag = key >> 3};
  switch (key & 7) {
    case kVarint:
      field.number = reader.Varint();
      break;
    case kSized:
      field.bytes = reader.Sized();
      break;
    case kFixed64:
      reader.Take(sizeof(uint64_t));
      break;
    case kFixed32:
      reader.Take(sizeof(uint32_t));
      break;
    default:
      reader.Fail();
  }
  return field;
}

std::optional<Field> FindNext(ByteReader& reader, uint32_t tag) {
  while (!reader.done()) {
    if (const Field field = TakeField(reader); field.tag == tag) return field;
  }
  return std::nullopt;
}

std::optional<Field> Find(std::string_view message, uint32_t tag) {
  ByteReader reader(message);
  return FindNext(reader, tag);
}

}  // namespace

bool MessageView::IsWellFormed() const {
  ByteReader reader(bytes_);
  while (!reader.done()) TakeField(reader);
  return reader.ok();
}

bool MessageView::Has(uint32_t field) const { return Find(bytes_, field).has_value(); }

uint64_t MessageView::Number(uint32_t field) const {
  return Find(bytes_, field).value_or(Field{}).number;
}

std::string_view MessageView::Bytes(uint32_t field) const {
  return Find(bytes_, field).value_or(Field{}).bytes;
}

std::vector<uint64_t> MessageView::Numbers(uint32_t field) const {
  std::vector<uint64_t> numbers;
  ByteReader reader(bytes_);
  while (const auto found = FindNext(reader, field)) numbers.push_back(found->number);
  return numbers;
}

std::vector<MessageView> MessageView::Messages(uint32_t field) const {
  std::vector<MessageView> messages;
  ByteReader reader(bytes_);
  while (const auto found = FindNext(reader, field)) messages.emplace_back(found->bytes);
  return messages;
}

}  // namespace rowferry::hbase
