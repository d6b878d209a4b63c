// rowferry._native: the C ABI for Python. _native.pyi describes its functions.

#include <Python.h>

#include <chrono>
#include <future>
#include <memory>
#include <vector>

#include "gil.h"
#include "reader.h"
#include "stream_export.h"

namespace rowferry::python {
namespace {

using Handle = std::shared_ptr<Reader>;

constexpr const char* kHandleName = "rowferry.reader";
constexpr std::chrono::milliseconds kSignalInterval{50};

/// A converter for "O&" of PyArg_ParseTuple.
int ToHandle(PyObject* capsule, void* out) {
  const auto* handle = static_cast<Handle*>(PyCapsule_GetPointer(capsule, kHandleName));
  if (handle) *static_cast<Handle*>(out) = *handle;
  return handle != nullptr;
}

void DestroyHandle(PyObject* capsule) {
  delete static_cast<Handle*>(PyCapsule_GetPointer(capsule, kHandleName));
}

PyObject* NewReader(PyObject* /*arguments*/) {
  auto handle = std::make_unique<Handle>(std::make_shared<Reader>());
  PyObject* capsule = PyCapsule_New(handle.get(), kHandleName, DestroyHandle);
  if (capsule) std::ignore = handle.release();
  return capsule;
}

template <int (*kSet)(RowferryRun*, const char*, const char*)>
PyObject* Set(PyObject* arguments) {
  Handle reader;
  const char *name = nullptr, *value = nullptr;
  if (!PyArg_ParseTuple(arguments, "O&sy", ToHandle, &reader, &name, &value)) return nullptr;
  return PyBool_FromLong(kSet(reader->run(), name, value) == 0);
}

/// Python handles a signal only on its main thread, so the work goes to another.
PyObject* StartInterruptibly(Reader& reader, const std::vector<const char*>& sources) {
  std::future<int> code = std::async(std::launch::async, [&] {
    return rowferry_run_read(reader.run(), sources.data(), sources.size(), reader.stream());
  });
  while (WithoutGil([&] { return code.wait_for(kSignalInterval); }) != std::future_status::ready) {
    if (PyErr_CheckSignals() != 0) {
      rowferry_run_cancel(reader.run());
      WithoutGil([&] { return code.get(); });
      return nullptr;
    }
  }
  return reader.PassOnMessages() ? PyBool_FromLong(code.get() == 0) : nullptr;
}

PyObject* Start(PyObject* arguments) {
  Handle reader;
  PyObject* tuple = nullptr;
  if (!PyArg_ParseTuple(arguments, "O&O!", ToHandle, &reader, &PyTuple_Type, &tuple))
    return nullptr;
  std::vector<const char*> sources;
  for (Py_ssize_t index = 0; index < PyTuple_Size(tuple); ++index) {
    if (!PyArg_Parse(PyTuple_GetItem(tuple, index), "y", &sources.emplace_back())) return nullptr;
  }
  return StartInterruptibly(*reader, sources);
}

PyObject* ErrorPart(PyObject* arguments) {
  Handle reader;
  const char* part = nullptr;
  if (!PyArg_ParseTuple(arguments, "O&s", ToHandle, &reader, &part)) return nullptr;
  return Py_BuildValue("y", rowferry_run_error(reader->run(), part));
}

PyObject* IsClaimed(PyObject* arguments) {
  Handle reader;
  if (!PyArg_ParseTuple(arguments, "O&", ToHandle, &reader)) return nullptr;
  return PyBool_FromLong(reader->claimed());
}

PyObject* Export(PyObject* arguments) {
  Handle reader;
  if (!PyArg_ParseTuple(arguments, "O&", ToHandle, &reader)) return nullptr;
  return ExportStream(std::move(reader));
}

PyObject* Version(PyObject* /*arguments*/) { return PyUnicode_FromString(rowferry_version()); }

template <PyObject* (*kFunction)(PyObject*)>
PyObject* WithoutExceptions(PyObject* /*module*/, PyObject* arguments) {
  try {
    return kFunction(arguments);
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
    return nullptr;
  }
}

PyMethodDef functions[] = {
    {"new_reader", WithoutExceptions<NewReader>, METH_VARARGS},
    {"set_option", WithoutExceptions<Set<rowferry_run_set_option>>, METH_VARARGS},
    {"add_item", WithoutExceptions<Set<rowferry_run_add_item>>, METH_VARARGS},
    {"start", WithoutExceptions<Start>, METH_VARARGS},
    {"error_part", WithoutExceptions<ErrorPart>, METH_VARARGS},
    {"is_claimed", WithoutExceptions<IsClaimed>, METH_VARARGS},
    {"export", WithoutExceptions<Export>, METH_VARARGS},
    {"version", WithoutExceptions<Version>, METH_VARARGS},
    {}};

PyModuleDef definition{
    .m_base = PyModuleDef_HEAD_INIT, .m_name = "rowferry._native", .m_methods = functions};

}  // namespace
}  // namespace rowferry::python

// NOLINTNEXTLINE(readability-identifier-naming): Python looks for this name.
PyMODINIT_FUNC PyInit__native() { return PyModuleDef_Init(&rowferry::python::definition); }
