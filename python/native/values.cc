#include "values.h"

#include <memory>

namespace rowferry::python {
namespace {

using Owned = std::unique_ptr<PyObject, decltype([](PyObject* object) { Py_DECREF(object); })>;

/// Makes Python's own types here, and has rowferry._values make those of other modules.
class Converter {
 public:
  explicit Converter(PyObject* makers) : makers_(makers) {}

  PyObject* Convert(const Value& value) const { return std::visit(*this, value); }

  PyObject* operator()(std::monostate /*null*/) const { return Py_NewRef(Py_None); }
  PyObject* operator()(bool truth) const { return PyBool_FromLong(truth); }
  PyObject* operator()(int64_t number) const { return PyLong_FromLongLong(number); }
  PyObject* operator()(uint64_t number) const { return PyLong_FromUnsignedLongLong(number); }
  PyObject* operator()(std::floating_point auto number) const { return PyFloat_FromDouble(number); }
  PyObject* operator()(const std::string& text) const {
    return PyUnicode_FromStringAndSize(text.data(), std::ssize(text));
  }
  PyObject* operator()(const Bytes& bytes) const {
    return PyBytes_FromStringAndSize(bytes.data.data(), std::ssize(bytes.data));
  }
  PyObject* operator()(const Decimal& number) const { return Make("decimal", number); }
  PyObject* operator()(const Uuid& uuid) const { return Make("uuid", uuid); }
  PyObject* operator()(Date date) const { return Make("date", date); }
  PyObject* operator()(Time time) const { return Make("time", time); }
  PyObject* operator()(const Timestamp& moment) const { return Make("timestamp", moment); }
  PyObject* operator()(const Duration& span) const { return Make("duration", span); }

  PyObject* operator()(const List& items) const {
    Owned list(PyList_New(0));
    for (const Value& value : items) {
      const Owned item(list ? Convert(value) : nullptr);
      if (!item || PyList_Append(list.get(), item.get()) != 0) return nullptr;
    }
    return list.release();
  }

  PyObject* operator()(const Struct& members) const {
    Owned dict(PyDict_New());
    for (const auto& [name, value] : members) {
      const Owned item(dict ? Convert(value) : nullptr);
      if (!item || PyDict_SetItemString(dict.get(), name.c_str(), item.get()) != 0) return nullptr;
    }
    return dict.release();
  }

  PyObject* operator()(const Map& entries) const {
    List flat;
    for (const auto& [key, value] : entries) flat.insert(flat.end(), {key, value});
    const Owned list((*this)(flat));
    return list ? PyObject_CallMethod(makers_, "mapping", "(O)", list.get()) : nullptr;
  }

 private:
  PyObject* Make(const char* maker, const Value& value) const {
    return PyObject_CallMethod(makers_, maker, "s", ToString(value).c_str());
  }

  PyObject* makers_;
};

}  // namespace

PyObject* RowsAsTuples(const Batch& batch, int64_t start, int64_t end) {
  const Owned makers(PyImport_ImportModule("rowferry._values"));
  Owned rows(makers ? PyList_New(0) : nullptr);
  const Converter converter(makers.get());
  for (int64_t index = start; rows && index < std::min(end, batch.size()); ++index) {
    const Owned list(converter(batch[index].values()));
    const Owned tuple(list ? PyList_AsTuple(list.get()) : nullptr);
    if (!tuple || PyList_Append(rows.get(), tuple.get()) != 0) return nullptr;
  }
  return rows.release();
}

}  // namespace rowferry::python
