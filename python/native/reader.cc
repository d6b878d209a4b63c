#include <Python.h>

#include "reader.h"

#include <new>
#include <utility>

namespace rowferry::python {

Reader::Reader() : run_(rowferry_run_new(), rowferry_run_free) {
  if (!run_) throw std::bad_alloc();
  rowferry_run_on_message(run(), Keep, this);
}

void Reader::Close() {
  const std::scoped_lock lock(mutex_);
  if (stream_.release) stream_.release(&stream_);
}

bool Reader::HasMessages() {
  const std::scoped_lock lock(messages_mutex_);
  return !messages_.empty();
}

bool Reader::PassOnMessages() {
  std::unique_lock lock(messages_mutex_);
  const std::vector<Message> messages = std::exchange(messages_, {});
  lock.unlock();

  for (const Message& message : messages) {
    PyObject* module = PyImport_ImportModule("rowferry._messages");
    if (!module) return false;
    PyObject* outcome =
        PyObject_CallMethod(module, "say", "sy", message.severity.c_str(), message.text.c_str());
    Py_DECREF(module);
    if (!outcome) return false;
    Py_DECREF(outcome);
  }
  return true;
}

void Reader::Keep(void* self, const char* severity, const char* text) {
  auto& reader = *static_cast<Reader*>(self);
  const std::scoped_lock lock(reader.messages_mutex_);
  reader.messages_.push_back({severity, text});
}

}  // namespace rowferry::python
