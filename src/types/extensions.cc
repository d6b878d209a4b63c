#include "types/extensions.h"

#include <arrow/array/array_nested.h>
#include <arrow/array/array_primitive.h>
#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <simdutf.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "types/binary_formats.h"
#include "types/format.h"
#include "types/json.h"
#include "types/nested_types.h"

namespace rowferry {
namespace {

using arrow::Type;
using ArrayPtr = std::shared_ptr<arrow::Array>;
using FormatterPtr = std::unique_ptr<ValueFormatter>;
using TypePtr = std::shared_ptr<arrow::DataType>;

constexpr const char* kNameKey = "ARROW:extension:name";
constexpr const char* kParametersKey = "ARROW:extension:metadata";

struct Known {
  Extension extension;
  std::string_view name;
  bool (*takes)(const arrow::DataType& storage);
};

bool IsBinary(const arrow::DataType& type) {
  return arrow::is_binary(type.id()) || type.id() == Type::BINARY_VIEW;
}

constexpr std::array<Known, 8> kKnown{{
    {Extension::kBool8, "arrow.bool8",
     [](const arrow::DataType& type) { return type.id() == Type::INT8; }},
    {Extension::kUuid, "arrow.uuid",
     [](const arrow::DataType& type) {
       return type.id() == Type::FIXED_SIZE_BINARY && type.byte_width() == 16;
     }},
    {Extension::kJson, "arrow.json",
     [](const arrow::DataType& type) {
       return arrow::is_string(type.id()) || type.id() == Type::STRING_VIEW;
     }},
    {Extension::kBson, "rowferry.bson", IsBinary},
    {Extension::kVariant, "arrow.parquet.variant", IsVariantStorage},
    {Extension::kGeometry, "geoarrow.wkb", IsBinary},
    {Extension::kPandasPeriod, "pandas.period",
     [](const arrow::DataType& type) { return type.id() == Type::INT64; }},
    {Extension::kPandasInterval, "pandas.interval",
     [](const arrow::DataType& type) {
       return type.id() == Type::STRUCT && type.num_fields() == 2;
     }},
}};

Extension ExtensionNamed(std::string_view name, const arrow::DataType& storage) {
  const auto* known = std::ranges::find(kKnown, name, &Known::name);
  return known != kKnown.end() && known->takes(storage) ? known->extension : Extension::kNone;
}

class UnregisteredType final : public arrow::ExtensionType {
 public:
  UnregisteredType(std::string_view name, TypePtr storage, std::string parameters)
      : ExtensionType(std::move(storage)), name_(name), parameters_(std::move(parameters)) {}

  [[nodiscard]] std::string extension_name() const override { return std::string(name_); }
  [[nodiscard]] std::string Serialize() const override { return parameters_; }
  [[nodiscard]] bool ExtensionEquals(const ExtensionType& other) const override {
    return other.extension_name() == name_ && other.Serialize() == parameters_ &&
           other.storage_type()->Equals(*storage_type());
  }
  [[nodiscard]] ArrayPtr MakeArray(std::shared_ptr<arrow::ArrayData> data) const override {
    return std::make_shared<arrow::ExtensionArray>(data);
  }
  [[nodiscard]] Result<TypePtr> Deserialize(TypePtr storage,
                                            const std::string& parameters) const override {
    return std::make_shared<UnregisteredType>(name_, std::move(storage), parameters);
  }

 private:
  std::string_view name_;
  std::string parameters_;
};

std::string Parameter(const arrow::ExtensionArray& array, const char* name) {
  const auto parameters = nlohmann::json::parse(array.extension_type()->Serialize(), nullptr,
                                                /*allow_exceptions=*/false);
  const auto found = parameters.find(name);
  return found != parameters.end() && found->is_string() ? found->get<std::string>() : "";
}

/// Appends JSON on one line, so that it can be embedded in other JSON.
bool AppendCompactJson(std::string_view text, std::string& out) {
  thread_local JsonParser parser;
  // The parser accepts no bare scalar, so the text is wrapped in an array.
  const std::string list = fmt::format("[{}]", text);
  const Result<const JsonValue*> parsed = parser.Parse(list);
  if (!parsed.ok() || (*parsed)->extent == 1) return false;
  const JsonValue& value = *(*parsed)->begin();
  if (value.extent + 1 != (*parsed)->extent) return false;
  out += value.ToJson();
  return true;
}

/// Formats intervals as pandas prints them, such as (0, 5].
Result<RowFormat> PandasIntervals(const arrow::StructArray& bounds, const std::string& closed) {
  ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<ValueFormatter> left,
                        ValueFormatter::Make(*bounds.field(0)));
  ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<ValueFormatter> right,
                        ValueFormatter::Make(*bounds.field(1)));
  const char opening = closed == "left" || closed == "both" ? '[' : '(';
  const char closing = closed == "right" || closed == "both" ? ']' : ')';
  return RowFormat([=](int64_t row, std::string& out) {
    out += opening;
    left->AppendText(row, out);
    out += ", ";
    right->AppendText(row, out);
    out += closing;
    return true;
  });
}

Result<RowFormat> RowFormatOf(const arrow::ExtensionArray& array) {
  const arrow::Array& storage = *array.storage();
  const auto of_bytes = [&storage](bool (*append)(std::string_view, std::string&)) {
    return RowFormat([&storage, append](int64_t row, std::string& out) {
      return append(BytesAt(storage, row), out);
    });
  };
  switch (ExtensionOf(*array.type())) {
    case Extension::kBool8:
      return RowFormat([&storage](int64_t row, std::string& out) {
        out += static_cast<const arrow::Int8Array&>(storage).Value(row) != 0 ? "true" : "false";
        return true;
      });
    case Extension::kUuid:
      return of_bytes(AppendUuid);
    case Extension::kJson:
      return of_bytes(AppendCompactJson);
    case Extension::kBson:
      return of_bytes(AppendBsonAsJson);
    case Extension::kGeometry:
      return of_bytes(AppendWkbAsText);
    case Extension::kVariant:
      return VariantsAsJson(static_cast<const arrow::StructArray&>(storage));
    case Extension::kPandasPeriod:
      return RowFormat(
          [&storage, frequency = Parameter(array, "freq")](int64_t row, std::string& out) {
            AppendPandasPeriod(static_cast<const arrow::Int64Array&>(storage).Value(row), frequency,
                               out);
            return true;
          });
    case Extension::kPandasInterval:
      return PandasIntervals(static_cast<const arrow::StructArray&>(storage),
                             Parameter(array, "closed"));
    case Extension::kNone:
      break;
  }
  return RowFormat();
}

class ExtensionFormatter final : public ValueFormatter {
 public:
  ExtensionFormatter(const arrow::Array& array, FormatterPtr stored, RowFormat format_row)
      : array_(array),
        extension_(ExtensionOf(*array.type())),
        formats_json_(extension_ == Extension::kBool8 || HoldsJson(*array.type())),
        stored_(std::move(stored)),
        format_row_(std::move(format_row)) {}

  void AppendText(int64_t row, std::string& out) const override {
    if (extension_ == Extension::kJson || !Format(row, out)) stored_->AppendText(row, out);
  }

  void AppendJson(int64_t row, std::string& out) const override {
    std::string text;
    if (!Format(row, formats_json_ ? out : text)) {
      stored_->AppendJson(row, out);
    } else if (!formats_json_) {
      AppendJsonString(text, out);
    }
  }

 private:
  /// Appends nothing if it fails.
  bool Format(int64_t row, std::string& out) const {
    if (array_.IsNull(row)) return false;
    const size_t start = out.size();
    if (format_row_(row, out) && simdutf::validate_utf8(&out[start], out.size() - start))
      return true;
    out.resize(start);
    return false;
  }

  const arrow::Array& array_;
  Extension extension_;
  bool formats_json_;
  FormatterPtr stored_;
  RowFormat format_row_;
};

}  // namespace

Extension ExtensionOf(const arrow::DataType& type) {
  if (type.id() != Type::EXTENSION) return Extension::kNone;
  const auto& extension = static_cast<const arrow::ExtensionType&>(type);
  return ExtensionNamed(extension.extension_name(), *extension.storage_type());
}

const arrow::DataType& StorageOf(const arrow::DataType& type) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a type is never a temporary.
  if (type.id() != arrow::Type::EXTENSION) return type;
  return StorageOf(*static_cast<const arrow::ExtensionType&>(type).storage_type());
}

bool HoldsJson(const arrow::DataType& type) {
  const Extension extension = ExtensionOf(type);
  return extension == Extension::kJson || extension == Extension::kBson ||
         extension == Extension::kVariant;
}

TypePtr MakeExtension(Extension extension, const TypePtr& storage, std::string parameters) {
  const auto* known = std::ranges::find(kKnown, extension, &Known::extension);
  if (known == kKnown.end() || !known->takes(*storage)) return storage;
  return std::make_shared<UnregisteredType>(known->name, storage, std::move(parameters));
}

std::shared_ptr<arrow::Field> WithExtensions(const std::shared_ptr<arrow::Field>& field) {
  arrow::FieldVector parts = field->type()->fields();
  for (auto& part : parts) part = WithExtensions(part);
  const TypePtr type = WithFields(field->type(), parts);
  const auto& metadata = field->metadata();
  const Extension extension =
      metadata ? ExtensionNamed(metadata->Get(kNameKey).ValueOr(""), *type) : Extension::kNone;
  if (extension == Extension::kNone) return type == field->type() ? field : field->WithType(type);

  const auto others = std::make_shared<arrow::KeyValueMetadata>();
  for (const auto& [key, value] : metadata->sorted_pairs()) {
    if (key != kNameKey && key != kParametersKey) others->Append(key, value);
  }
  return field->WithType(MakeExtension(extension, type, metadata->Get(kParametersKey).ValueOr("")))
      ->WithMetadata(others);
}

std::shared_ptr<arrow::Schema> WithExtensions(const std::shared_ptr<arrow::Schema>& schema) {
  arrow::FieldVector fields = schema->fields();
  for (auto& field : fields) field = WithExtensions(field);
  return fields == schema->fields() ? schema : arrow::schema(fields, schema->metadata());
}

Result<FormatterPtr> MakeExtensionFormatter(const arrow::Array& array) {
  const auto& extended = static_cast<const arrow::ExtensionArray&>(array);
  ARROW_ASSIGN_OR_RAISE(FormatterPtr stored, ValueFormatter::Make(*extended.storage()));
  ARROW_ASSIGN_OR_RAISE(RowFormat format_row, RowFormatOf(extended));
  if (!format_row) return stored;
  return std::make_unique<ExtensionFormatter>(array, std::move(stored), std::move(format_row));
}

}  // namespace rowferry
