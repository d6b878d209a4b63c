#include "types/types.h"

#include <arrow/extension/uuid.h>
#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/text.h"
#include "types/extensions.h"
#include "types/mixed.h"
#include "types/scalar_text.h"
#include "types/time_zone.h"

namespace rowferry {
namespace {

using TypePtr = std::shared_ptr<arrow::DataType>;

constexpr int kDeepestType = 100;
constexpr std::array<std::string_view, 4> kUnitNames{"s", "ms", "us", "ns"};

struct PlainType {
  /// The first name is the one that rowferry prints, and the others are synonyms.
  std::string_view names;
  TypePtr type;
};

const std::vector<PlainType>& PlainTypes() {
  static const std::vector<PlainType> types{
      {"string text str utf8 varchar char", arrow::utf8()},
      {"int64 int integer long bigint", arrow::int64()},
      {"float64 float double real number", arrow::float64()},
      {"bool boolean", arrow::boolean()},
      {"date date32", arrow::date32()},
      {"int8 tinyint", arrow::int8()},
      {"int16 smallint short", arrow::int16()},
      {"int32", arrow::int32()},
      {"uint8", arrow::uint8()},
      {"uint16", arrow::uint16()},
      {"uint32", arrow::uint32()},
      {"uint64", arrow::uint64()},
      {"float16 halffloat", arrow::float16()},
      {"float32", arrow::float32()},
      {"binary bytes blob", arrow::binary()},
      {"large_string large_utf8", arrow::large_utf8()},
      {"string_view utf8_view", arrow::utf8_view()},
      {"large_binary", arrow::large_binary()},
      {"binary_view", arrow::binary_view()},
      {"date64", arrow::date64()},
      {"month_interval", arrow::month_interval()},
      {"day_time_interval", arrow::day_time_interval()},
      {"month_day_nano_interval", arrow::month_day_nano_interval()},
      {"null", arrow::null()},
      {"uuid", arrow::extension::uuid()},
  };
  return types;
}

bool IsOneOf(std::string_view word, std::string_view words) {
  return std::ranges::contains(SplitText(words, ' '), word);
}

bool IsWordCharacter(char c) { return IsLetter(c) || IsDigit(c) || c == '_'; }

class TypeReader {
 public:
  explicit TypeReader(std::string_view text) : text_(text), rest_(text) {}

  Result<TypePtr> ReadAll() {
    ARROW_ASSIGN_OR_RAISE(TypePtr type, Read(0));
    if (!Trim(rest_).empty()) return Malformed("a type ends after its name or its last bracket");
    return type;
  }

 private:
  using Arguments = std::vector<std::string>;

  [[nodiscard]] Error Malformed(std::string remedy) const {
    return UsageError("{} is not a type", Quoted(text_)).Remedy(std::move(remedy));
  }

  bool Take(char c) {
    rest_ = Trim(rest_);
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view TakeWord() {
    rest_ = Trim(rest_);
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, IsWordCharacter));
    rest_.remove_prefix(word.size());
    return word;
  }

  // Takes a field's name and its colon. Without a colon nothing is taken.
  std::optional<std::string> TakeFieldName() {
    const std::string_view before = rest_;
    std::string name;
    if (Take('"')) {
      for (; !rest_.empty(); rest_.remove_prefix(1)) {
        if (rest_.starts_with('"')) {
          rest_.remove_prefix(1);
          if (!rest_.starts_with('"')) break;
        }
        name += rest_.front();
      }
    } else {
      const size_t end = std::min(rest_.find_first_of(":,<>(["), rest_.size());
      name = Trim(rest_.substr(0, end));
      rest_.remove_prefix(end);
    }
    if (Take(':')) return name;
    rest_ = before;
    return std::nullopt;
  }

  Result<Arguments> TakeArguments() {
    const bool round = Take('(');
    if (!round && !Take('[')) return Arguments{};
    const size_t end = rest_.find(round ? ')' : ']');
    if (end == std::string_view::npos) return Malformed("close its bracket");
    Arguments arguments = SplitText(rest_.substr(0, end), ',');
    for (std::string& argument : arguments) argument = std::string(Trim(argument));
    rest_.remove_prefix(end + 1);
    return arguments;
  }

  static std::optional<int32_t> SmallInteger(std::string_view text) {
    int64_t value = 0;
    if (ReadInteger(text, value) != nullptr || value < -1000 || value > (1 << 24)) {
      return std::nullopt;
    }
    return static_cast<int32_t>(value);
  }

  Result<TypePtr> Read(int depth) {
    if (depth > kDeepestType) return Malformed(fmt::format("nest at most {} deep", kDeepestType));
    const std::string word = ToLower(TakeWord());
    if (Take('<')) return ReadNested(word, depth);
    ARROW_ASSIGN_OR_RAISE(const Arguments arguments, TakeArguments());
    if (IsOneOf(word, "decimal numeric decimal32 decimal64 decimal128 decimal256")) {
      return Decimal(word, arguments);
    }
    if (IsOneOf(word, "time time32 time64 timestamp datetime timestamptz instant duration")) {
      return Temporal(word, arguments);
    }
    if (IsOneOf(word, "binary fixed_size_binary") && arguments.size() == 1) {
      const int32_t width = SmallInteger(arguments[0]).value_or(-1);
      if (width >= 0) return arrow::fixed_size_binary(width);
    }
    Arguments known{"timestamp", "timestamptz", "time", "duration", "decimal"};
    for (const PlainType& plain : PlainTypes()) {
      if (IsOneOf(word, plain.names)) {
        if (!arguments.empty()) return Malformed(fmt::format("write {} without brackets", word));
        return plain.type;
      }
      for (std::string& name : SplitText(plain.names, ' ')) known.push_back(std::move(name));
    }
    const std::string nearest = Nearest(word, known);
    if (!nearest.empty()) return Malformed(fmt::format("did you mean {}?", Quoted(nearest)));
    return Malformed(
        "use string, int64, float64, decimal(18,2), bool, date, time, timestamp, timestamptz, "
        "duration, binary, list<int64> or the like");
  }

  [[nodiscard]] Result<TypePtr> Decimal(const std::string& word, const Arguments& arguments) const {
    const auto precision = arguments.empty() ? std::nullopt : SmallInteger(arguments[0]);
    const auto scale = arguments.size() == 2 ? SmallInteger(arguments[1]) : 0;
    if (precision && scale && std::abs(*scale) <= 1000 && arguments.size() <= 2) {
      auto id = *precision > 38 ? arrow::Type::DECIMAL256 : arrow::Type::DECIMAL128;
      if (word == "decimal32") id = arrow::Type::DECIMAL32;
      if (word == "decimal64") id = arrow::Type::DECIMAL64;
      if (word == "decimal256") id = arrow::Type::DECIMAL256;
      auto type = arrow::DecimalType::Make(id, *precision, *scale);
      if (type.ok()) return type;
    }
    return Malformed("give its digits (at most 76) and its decimal places, as in decimal(18,2)");
  }

  [[nodiscard]] Result<TypePtr> Temporal(const std::string& word, Arguments arguments) const {
    auto unit = arrow::TimeUnit::MICRO;
    if (!arguments.empty()) {
      const auto* found = std::ranges::find(kUnitNames, ToLower(arguments[0]));
      if (found == kUnitNames.end()) return Malformed("its unit is one of s, ms, us and ns");
      unit = static_cast<arrow::TimeUnit::type>(found - kUnitNames.begin());
    }
    const bool is_timestamp = IsOneOf(word, "timestamp datetime timestamptz instant");
    if (arguments.size() > (is_timestamp ? 2 : 1)) return Malformed("it has too many arguments");
    if (word == "duration") return arrow::duration(unit);
    if (!is_timestamp) {
      return unit <= arrow::TimeUnit::MILLI ? arrow::time32(unit) : arrow::time64(unit);
    }
    if (arguments.size() < 2) {
      return arrow::timestamp(unit, IsOneOf(word, "timestamptz instant") ? "UTC" : "");
    }
    if (arguments[1].starts_with("tz=")) arguments[1].erase(0, 3);
    const auto zone = TimeZone::Find(arguments[1]);
    if (!zone.ok()) return zone.status();
    return arrow::timestamp(unit, (*zone)->name());
  }

  Result<TypePtr> ReadStruct(int depth) {
    arrow::FieldVector fields;
    while (!Take('>')) {
      const auto name = fields.empty() || Take(',') ? TakeFieldName() : std::nullopt;
      if (!name) return Malformed("write a struct as in struct<id:int64,name:string>");
      ARROW_ASSIGN_OR_RAISE(const TypePtr type, Read(depth + 1));
      fields.push_back(arrow::field(*name, type));
    }
    return arrow::struct_(fields);
  }

  Result<TypePtr> ReadNested(const std::string& word, int depth) {
    if (word == "struct") return ReadStruct(depth);
    TakeFieldName();  // Arrow prints list<item: int64>.
    ARROW_ASSIGN_OR_RAISE(const TypePtr first, Read(depth + 1));
    if (IsOneOf(word, "map dictionary") && Take(',')) {
      ARROW_ASSIGN_OR_RAISE(const TypePtr second, Read(depth + 1));
      if (word == "map" && Take('>')) return arrow::map(first, second);
      if (arrow::is_integer(first->id()) && Take('>')) return arrow::dictionary(first, second);
    } else if (Take('>')) {
      if (IsOneOf(word, "list array")) return arrow::list(first);
      if (word == "large_list") return arrow::large_list(first);
      if (word == "list_view") return arrow::list_view(first);
      if (word == "large_list_view") return arrow::large_list_view(first);
    } else if (word == "list" && Take(',')) {
      const int32_t size = SmallInteger(TakeWord()).value_or(-1);
      if (size >= 0 && Take('>')) return arrow::fixed_size_list(first, size);
    }
    return Malformed("write it as in list<int64>, map<string,int64> or struct<id:int64>");
  }

  std::string_view text_;
  std::string_view rest_;
};

std::string FieldName(const std::string& name) {
  if (!name.empty() && std::ranges::all_of(name, IsWordCharacter)) return name;
  return InQuotes(name, '"');
}

std::string WithUnit(std::string_view name, arrow::TimeUnit::type unit) {
  if (unit == arrow::TimeUnit::MICRO) return std::string(name);
  return fmt::format("{}({})", name, kUnitNames[unit]);
}

std::string TimestampName(const arrow::TimestampType& type) {
  if (type.timezone().empty()) return WithUnit("timestamp", type.unit());
  if (type.timezone() == "UTC") return WithUnit("timestamptz", type.unit());
  return fmt::format("timestamp({},{})", kUnitNames[type.unit()], type.timezone());
}

std::string DecimalName(const arrow::DecimalType& type) {
  const bool usual = type.bit_width() == 128 || type.precision() > 38;
  return fmt::format("{}({},{})", usual ? "decimal" : type.name(), type.precision(), type.scale());
}

std::string StructName(const arrow::DataType& type) {
  std::string fields;
  for (const auto& field : type.fields()) {
    if (!fields.empty()) fields += ',';
    fields += FieldName(field->name()) + ':' + TypeName(*field->type());
  }
  return "struct<" + fields + '>';
}

template <typename T>
const T& As(const arrow::DataType& type) {
  return static_cast<const T&>(type);
}

}  // namespace

Result<TypePtr> ParseType(std::string_view name) { return TypeReader(name).ReadAll(); }

std::string TypeName(const arrow::DataType& type) {
  using arrow::Type;
  if (arrow::is_decimal(type.id())) return DecimalName(As<arrow::DecimalType>(type));
  if (IsMixed(type)) return "mixed";
  switch (type.id()) {
    case Type::TIME32:
    case Type::TIME64:
      return WithUnit("time", As<arrow::TimeType>(type).unit());
    case Type::DURATION:
      return WithUnit("duration", As<arrow::DurationType>(type).unit());
    case Type::TIMESTAMP:
      return TimestampName(As<arrow::TimestampType>(type));
    case Type::FIXED_SIZE_BINARY:
      return fmt::format("binary({})", type.byte_width());
    case Type::LIST:
    case Type::LARGE_LIST:
    case Type::LIST_VIEW:
    case Type::LARGE_LIST_VIEW:
      return fmt::format("{}<{}>", type.name(), TypeName(*type.field(0)->type()));
    case Type::FIXED_SIZE_LIST:
      return fmt::format("list<{},{}>", TypeName(*type.field(0)->type()),
                         As<arrow::FixedSizeListType>(type).list_size());
    case Type::MAP:
      return fmt::format("map<{},{}>", TypeName(*As<arrow::MapType>(type).key_type()),
                         TypeName(*As<arrow::MapType>(type).item_type()));
    case Type::STRUCT:
      return StructName(type);
    case Type::DICTIONARY:
      return fmt::format("dictionary<{},{}>",
                         TypeName(*As<arrow::DictionaryType>(type).index_type()),
                         TypeName(*As<arrow::DictionaryType>(type).value_type()));
    case Type::EXTENSION:
      return ExtensionOf(type) == Extension::kUuid ? "uuid"
                                                   : TypeName(*ValueTypeOf(type.GetSharedPtr()));
    case Type::RUN_END_ENCODED:
      return TypeName(*As<arrow::RunEndEncodedType>(type).value_type());
    default:
      break;
  }
  for (const PlainType& plain : PlainTypes()) {
    if (plain.type->id() == type.id()) {
      return std::string(plain.names.substr(0, plain.names.find(' ')));
    }
  }
  return type.ToString();
}

TypePtr ValueTypeOf(const TypePtr& type) {
  switch (type->id()) {
    case arrow::Type::DICTIONARY:
      return ValueTypeOf(As<arrow::DictionaryType>(*type).value_type());
    case arrow::Type::RUN_END_ENCODED:
      return ValueTypeOf(As<arrow::RunEndEncodedType>(*type).value_type());
    case arrow::Type::EXTENSION:
      if (ExtensionOf(*type) == Extension::kNone) {
        return ValueTypeOf(As<arrow::ExtensionType>(*type).storage_type());
      }
      return ExtensionOf(*type) == Extension::kBool8 ? arrow::boolean() : arrow::utf8();
    default:
      return type;
  }
}

bool IsText(arrow::Type::type id) { return arrow::is_string(id) || id == arrow::Type::STRING_VIEW; }

bool IsSpelled(const arrow::DataType& type) {
  const arrow::Type::type id = type.id();
  return arrow::is_numeric(id) || arrow::is_decimal(id) || id == arrow::Type::DATE32 ||
         id == arrow::Type::TIMESTAMP;
}

bool IsBytes(arrow::Type::type id) {
  return arrow::is_binary(id) || id == arrow::Type::BINARY_VIEW ||
         id == arrow::Type::FIXED_SIZE_BINARY;
}

}  // namespace rowferry
