// Builds Arrow C structures from trees that Java has flattened, parents before their children.

#ifndef ROWFERRY_JVM_NATIVE_ARROW_EXPORT_H_
#define ROWFERRY_JVM_NATIVE_ARROW_EXPORT_H_

#include <jni.h>

#include "rowferry/arrow_abi.h"

namespace rowferry::jvm {

/// For each field, `texts` has its format and name, and `numbers` its flags and count of children.
void ExportSchema(JNIEnv* env, jobjectArray texts, jintArray numbers, ArrowSchema* out);

/// For each array, `numbers` has its length, nulls, count of children and count of buffers, and
/// then the size of each buffer. The bytes are copied from `buffers`.
void ExportArray(JNIEnv* env, jobjectArray buffers, jintArray numbers, ArrowArray* out);

}  // namespace rowferry::jvm

#endif  // ROWFERRY_JVM_NATIVE_ARROW_EXPORT_H_
