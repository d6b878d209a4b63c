#include <arrow/type.h>

#include <algorithm>
#include <string>

#include "connectors/connector.h"
#include "connectors/hbase/client/admin.h"
#include "connectors/hbase/client/read_settings.h"
#include "connectors/hbase/client/settings.h"
#include "connectors/hbase/sink.h"
#include "connectors/hbase/source.h"
#include "connectors/hbase/sync/destination.h"
#include "hadoop/configuration.h"
#include "options/common_options.h"
#include "runtime/context.h"
#include "wide_rows/options.h"

namespace rowferry::hbase {
namespace {

// See Connector::delegate.
Result<Settings> Delegate(const std::string& url, Context& context) {
  ARROW_ASSIGN_OR_RAISE(const TableUrl table_url, TableUrl::Parse(url));
  ARROW_ASSIGN_OR_RAISE(const ClientSettings client,
                        ClientSettings::From(table_url, context.options()));
  ARROW_ASSIGN_OR_RAISE(const auto keys,
                        hadoop::Configuration::From(context.options(), hadoop::kHBaseSite));
  Settings settings;
  for (const std::string& key : keys.Keys()) {
    if (!key.starts_with("hbase.") && !key.starts_with("zookeeper.")) continue;
    settings.emplace_back(kDefine.name, key + '=' + keys.Text(key));
  }
  if (!client.secure) return settings;

  const Place place{.location = table_url.text};
  ARROW_ASSIGN_OR_RAISE(const auto table, At(place, Table::Connect(table_url, context)));
  // HBase gives a token only to a Kerberos login, so one that is in use is passed on.
  std::optional<DelegationToken> token = table->cluster().settings().access.token;
  if (!token) {
    ARROW_ASSIGN_OR_RAISE(token, At(place, ObtainToken(table->cluster())));
  }
  settings.emplace_back(kDelegation.name, TokenAsText(*token));
  return settings;
}

}  // namespace
}  // namespace rowferry::hbase

namespace rowferry {
namespace {

OptionList Joined(std::initializer_list<OptionList> lists) {
  OptionList all;
  for (const OptionList& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

Status AdjustReadBack(const std::string& /*location*/, const arrow::Schema& sent,
                      const Options& given, ReadBack& plan) {
  if (sent.GetFieldIndex("timestamp") >= 0 && !given.Has(wide::kOutFamily)) {
    return plan.options.Set(hbase::kAllVersions, "true");
  }
  // Each of these options makes --overwrite leave a part of the table untouched.
  const bool spares =
      std::ranges::any_of(std::initializer_list{&wide::kFamilies, &wide::kStartKey, &wide::kStopKey,
                                                &wide::kKeyPrefix, &hbase::kNewer, &kRejects},
                          [&given](const Option* option) { return given.Has(*option); });
  plan.may_hold_more = !given.Flag(kOverwrite) || spares;
  return Status::OK();
}

}  // namespace

const Connector& HBaseConnector() {
  static const Connector connector{
      .name = "hbase",
      .abilities = {Ability::kStore, Ability::kWideRows, Ability::kRead, Ability::kResumeReading,
                    Ability::kResumeByKey, Ability::kWrite, Ability::kParallelWriters,
                    Ability::kAnyRowOrder, Ability::kResumeWriting, Ability::kPreviewChanges,
                    Ability::kDeletesNulls},
      .schemes = {"hbase", "hbase+rpc"},
      .source_options = Joined({wide::ReadingOptions(),
                                {&hbase::kAllVersions, &hbase::kSince, &hbase::kUntil},
                                hbase::ClientOptions(),
                                {&hbase::kSaveToken}}),
      .make_source = hbase::MakeSource,
      .sink_options = Joined(
          {wide::WritingOptions(),
           {&hbase::kCreateTable, &hbase::kRegions, &hbase::kVersions, &kOutUnordered,
            &hbase::kAddRows, &hbase::kAddValues, &hbase::kUpdateValues, &hbase::kDeleteValues,
            &kDeleteRows, &hbase::kNewer, &kMaxDeletes, &hbase::kCompare, &wide::kFamilies,
            &wide::kStartKey, &wide::kStopKey, &wide::kKeyPrefix},
           hbase::ClientOptions()}),
      .make_sink = hbase::MakeSink,
      .read_back = {.withheld_options = wide::NotForReadingBack(), .adjust = AdjustReadBack},
      .delegate = hbase::Delegate,
      .list_tables = hbase::ListTables};
  return connector;
}

}  // namespace rowferry
