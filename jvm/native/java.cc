#include "java.h"

namespace rowferry::jvm {
namespace {

JavaVM*& Machine() {
  static JavaVM* machine = nullptr;
  return machine;
}

struct Attachment {
  Attachment() {
    if (Machine()->AttachCurrentThreadAsDaemon(&env, nullptr) != JNI_OK) env = nullptr;
  }
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  ~Attachment() {
    if (env != nullptr) Machine()->DetachCurrentThread();
  }

  void* env = nullptr;
};

}  // namespace

void RememberMachine(JavaVM* machine) { Machine() = machine; }

JNIEnv* ThreadEnvironment() {
  void* env = nullptr;
  if (Machine()->GetEnv(&env, JNI_VERSION_1_8) != JNI_OK) {
    thread_local const Attachment attachment;
    env = attachment.env;
  }
  return static_cast<JNIEnv*>(env);
}

std::string Text(JNIEnv* env, jbyteArray bytes) {
  const jsize size = env->GetArrayLength(bytes);
  std::string text(size, '\0');
  env->GetByteArrayRegion(bytes, 0, size, reinterpret_cast<jbyte*>(text.data()));
  return text;
}

jbyteArray Bytes(JNIEnv* env, std::string_view text) {
  const auto size = static_cast<jsize>(text.size());
  jbyteArray bytes = env->NewByteArray(size);
  if (bytes != nullptr) {
    env->SetByteArrayRegion(bytes, 0, size, reinterpret_cast<const jbyte*>(text.data()));
  }
  return bytes;
}

jbyteArray BytesOrNull(JNIEnv* env, const char* text) {
  return text == nullptr ? nullptr : Bytes(env, text);
}

jobjectArray ByteArrays(JNIEnv* env, const std::vector<std::string>& texts) {
  const auto count = static_cast<jsize>(texts.size());
  jobjectArray arrays = env->NewObjectArray(count, env->FindClass("[B"), nullptr);
  for (jsize i = 0; arrays != nullptr && i < count; ++i) {
    jbyteArray bytes = Bytes(env, texts[i]);
    if (bytes == nullptr) return nullptr;
    env->SetObjectArrayElement(arrays, i, bytes);
    env->DeleteLocalRef(bytes);
  }
  return arrays;
}

Texts::Texts(JNIEnv* env, jobjectArray arrays) {
  const jsize count = env->GetArrayLength(arrays);
  texts_.reserve(count);
  for (jsize i = 0; i < count; ++i) {
    jobject bytes = env->GetObjectArrayElement(arrays, i);
    pointers_.push_back(texts_.emplace_back(Text(env, static_cast<jbyteArray>(bytes))).c_str());
    env->DeleteLocalRef(bytes);
  }
}

}  // namespace rowferry::jvm
