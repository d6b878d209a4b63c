#pragma once

#include <Python.h>

namespace rowferry::python {

/// Holds the GIL for a scope, whether or not this thread had it or is known to Python.
class HoldGil {
 public:
  HoldGil() : state_(PyGILState_Ensure()) {}
  ~HoldGil() { PyGILState_Release(state_); }
  HoldGil(const HoldGil&) = delete;
  HoldGil& operator=(const HoldGil&) = delete;

 private:
  PyGILState_STATE state_;
};

/// Calls `work` with the GIL, which this thread holds, given up.
template <typename Work>
auto WithoutGil(Work work) {
  // Not in a destructor: at the interpreter's exit, taking the GIL back may unwind the thread.
  PyThreadState* thread = PyEval_SaveThread();
  auto outcome = work();
  PyEval_RestoreThread(thread);
  return outcome;
}

}  // namespace rowferry::python
