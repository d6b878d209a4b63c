#include "workbook/protection/options.h"

#include "core/common_options.h"

namespace rowferry::protection {

OptionList WithReadingOptions(OptionList others) {
  others.insert(others.end(),
                {&kPassword, &kWorkbookPassword, &kPasswordStore, &kPasswordStorePassword,
                 &kPasswordAlias, &kVerifySignature, &kTrustStore, &kTrustStorePassword});
  return others;
}

const OptionList& PasswordWritingOptions() {
  static const OptionList options{&kOutPassword, &kOutPasswordStore, &kOutPasswordStorePassword,
                                  &kOutPasswordAlias};
  return options;
}

const OptionList& PackageWritingOptions() {
  static const OptionList options{&kOutEncryption,   &kOutCipher,    &kOutHash,
                                  &kOutChaining,     &kOutSignKey,   &kOutSignCert,
                                  &kOutSignPassword, &kOutSignAlias, &kOutSignHash};
  return options;
}

Status CheckNeeds(const Options& options, const OptionList& dependents, const Option& needed) {
  for (const Option* dependent : dependents) {
    if (options.Has(*dependent) && !options.Has(needed)) {
      return UsageError("--{} needs --{}", dependent->name, needed.name);
    }
  }
  return Status::OK();
}

}  // namespace rowferry::protection
