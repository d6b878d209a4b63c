// Text and threads between C++ and the JVM.

#ifndef ROWFERRY_JVM_NATIVE_JAVA_H_
#define ROWFERRY_JVM_NATIVE_JAVA_H_

#include <jni.h>

#include <string>
#include <string_view>
#include <vector>

namespace rowferry::jvm {

void RememberMachine(JavaVM* machine);
/// Attaches the thread until it ends, if it is one of the engine's. Null if that fails.
JNIEnv* ThreadEnvironment();

// Text crosses as UTF-8 bytes: JNI's own strings spell characters above U+FFFF differently.
std::string Text(JNIEnv* env, jbyteArray bytes);
jbyteArray Bytes(JNIEnv* env, std::string_view text);
jbyteArray BytesOrNull(JNIEnv* env, const char* text);
jobjectArray ByteArrays(JNIEnv* env, const std::vector<std::string>& texts);

/// A byte[][] as the C ABI takes it.
class Texts {
 public:
  Texts(JNIEnv* env, jobjectArray arrays);
  Texts(const Texts&) = delete;
  Texts& operator=(const Texts&) = delete;

  const std::vector<const char*>& all() const { return pointers_; }
  const char* const* data() const { return pointers_.data(); }
  size_t size() const { return pointers_.size(); }

 private:
  std::vector<std::string> texts_;
  std::vector<const char*> pointers_;
};

}  // namespace rowferry::jvm

#endif  // ROWFERRY_JVM_NATIVE_JAVA_H_
