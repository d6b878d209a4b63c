#include "stream_export.h"

#include <cerrno>
#include <string>
#include <utility>

#include "gil.h"

namespace rowferry::python {
namespace {

constexpr const char* kCapsuleName = "arrow_array_stream";
constexpr const char* kAlreadyRead = "the rows were already taken; call rowferry.read again";

struct Export {
  std::shared_ptr<Reader> reader;
  bool has_rows = false;
  int failure = 0;
  std::string error;
};

Export& Inside(ArrowArrayStream* stream) { return *static_cast<Export*>(stream->private_data); }

/// An Arrow stream can carry only text. Ctrl-C is raised anew when Python runs again.
int FailWithPythonException(Export& self) {
  if (PyErr_ExceptionMatches(PyExc_KeyboardInterrupt)) {
    PyErr_Clear();
    PyErr_SetInterrupt();
    self.error = "interrupted";
    return ECANCELED;
  }
  PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyObject* text = PyUnicode_FromFormat("%S: %S", type, value ? value : Py_None);
  const char* bytes = text ? PyUnicode_AsUTF8AndSize(text, nullptr) : nullptr;
  self.error = bytes ? bytes : "a Python exception was raised";
  for (PyObject* object : {type, value, traceback, text}) Py_XDECREF(object);
  PyErr_Clear();
  return EINVAL;
}

/// Calls a function of the engine's stream. Consumers come with the GIL or without it.
template <typename Out>
int Forward(Export& self, int (*ArrowArrayStream::*function)(ArrowArrayStream*, Out*), Out* out) {
  const HoldGil gil;
  const int code = WithoutGil([&] {
    const std::scoped_lock lock(self.reader->mutex());
    ArrowArrayStream* stream = self.reader->stream();
    if (!stream->release) {
      self.error = kAlreadyRead;
      return EINVAL;
    }
    const int code = (stream->*function)(stream, out);
    if (const char* error = code ? stream->get_last_error(stream) : nullptr) self.error = error;
    return code;
  });
  if (self.reader->PassOnMessages() && PyErr_CheckSignals() == 0) return code;
  if (code == 0 && out->release) out->release(out);
  return FailWithPythonException(self);
}

int GetSchema(ArrowArrayStream* stream, ArrowSchema* out) {
  return Forward(Inside(stream), &ArrowArrayStream::get_schema, out);
}

int GetNext(ArrowArrayStream* stream, ArrowArray* out) {
  Export& self = Inside(stream);
  self.has_rows = self.has_rows || self.reader->Claim();
  if (!self.has_rows) {
    self.error = kAlreadyRead;
    return EINVAL;
  }
  if (self.failure == 0) self.failure = Forward(self, &ArrowArrayStream::get_next, out);
  return self.failure;
}

const char* GetLastError(ArrowArrayStream* stream) { return Inside(stream).error.c_str(); }

/// A consumer that stops early is still told about the rows that it took.
void CloseAndWarn(Reader& reader) {
  reader.Close();
  if (!reader.HasMessages() || !Py_IsInitialized()) return;
  const HoldGil gil;
  PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  if (!reader.PassOnMessages()) PyErr_WriteUnraisable(nullptr);
  PyErr_Restore(type, value, traceback);
}

void Release(ArrowArrayStream* stream) {
  const std::unique_ptr<Export> self(&Inside(stream));
  stream->release = nullptr;
  if (self->has_rows) CloseAndWarn(*self->reader);
}

void DestroyCapsule(PyObject* capsule) {
  const std::unique_ptr<ArrowArrayStream> stream(
      static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule, kCapsuleName)));
  if (stream->release) stream->release(stream.get());
}

}  // namespace

PyObject* ExportStream(std::shared_ptr<Reader> reader) {
  auto inside = std::make_unique<Export>(std::move(reader));
  auto stream = std::make_unique<ArrowArrayStream>();
  PyObject* capsule = PyCapsule_New(stream.get(), kCapsuleName, DestroyCapsule);
  if (!capsule) return nullptr;
  *stream.release() = {.get_schema = GetSchema,
                       .get_next = GetNext,
                       .get_last_error = GetLastError,
                       .release = Release,
                       .private_data = inside.release()};
  return capsule;
}

}  // namespace rowferry::python
