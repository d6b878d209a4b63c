#include "connectors/hbase/client/admin.h"

#include <sys/random.h>

#include <charconv>

#include "connectors/hbase/client/scanner.h"
#include "connectors/hbase/rpc/fault.h"
#include "core/pacer.h"
#include "core/text.h"
#include "wide_rows/names.h"

namespace rowferry::hbase {
namespace {

constexpr std::string_view kVersions = "VERSIONS";

Result<Reply> AskMaster(Cluster& cluster, std::string_view method, const MessageWriter& request) {
  return Retries(cluster).Run([&] { return cluster.CallMaster(method, request); });
}

uint64_t RandomNumber() {
  uint64_t number = 0;
  std::ignore = getrandom(&number, sizeof number, 0);
  return number;
}

Status AwaitProcedure(Cluster& cluster, uint64_t id) {
  constexpr uint64_t kRunning = 1;
  constexpr double kPollSeconds = 0.05;
  while (true) {
    ARROW_ASSIGN_OR_RAISE(const Reply reply,
                          AskMaster(cluster, "getProcedureResult", MessageWriter().Number(1, id)));
    if (reply.message.Has(5)) {
      const MessageView exception = reply.message.Message(5).Message(2);
      return ServerException(exception.Bytes(1), exception.Bytes(2), true);
    }
    if (reply.message.Number(1) != kRunning) return Status::OK();
    ARROW_RETURN_NOT_OK(Pause(cluster.context(), kPollSeconds));
  }
}

}  // namespace

Result<Families> ReadFamilies(Table& table) {
  const Result<Reply> reply = AskMaster(table.cluster(), "GetTableDescriptors",
                                        MessageWriter().Message(1, table.name().ToMessage()));
  Families families;
  if (IsServerException(reply.status(), "AccessDeniedException")) return families;
  ARROW_RETURN_NOT_OK(reply);
  for (const MessageView& family : reply->message.Message(1).Messages(3)) {
    int64_t& versions = families[std::string(family.Bytes(1))] = 1;
    for (const MessageView& attribute : family.Messages(2)) {
      const std::string_view value = attribute.Bytes(2);
      if (attribute.Bytes(1) == kVersions) std::from_chars(value.begin(), value.end(), versions);
    }
  }
  return families;
}

Status CheckFamily(Table& table, const Families& families, std::string_view family) {
  if (families.contains(family)) return Status::OK();
  Error error = DataError("the table has no column family {}", Quoted(wide::Escape(family)));
  if (families.empty()) {
    const wide::Selection nothing{.keys = {.stop = wide::KeyAfter("")},
                                  .families = {std::string(family)}};
    const Status probe = Scanner(table, {.selection = nothing}).Next().status();
    return IsServerException(probe, "NoSuchColumnFamilyException") ? error : Status::OK();
  }
  std::vector<std::string> names;
  for (const auto& [name, versions] : families) names.push_back(wide::Escape(name));
  return std::move(error).Remedy(Suggest(family, names));
}

Status CreateTable(Table& table, const Families& families,
                   std::span<const std::string> split_keys) {
  MessageWriter schema;
  schema.Message(1, table.name().ToMessage());
  for (const auto& [name, versions] : families) {
    const auto attribute = MessageWriter().Bytes(1, kVersions).Bytes(2, std::to_string(versions));
    schema.Message(3, MessageWriter().Bytes(1, name).Message(2, attribute));
  }
  MessageWriter request;
  request.Message(1, schema);
  for (const std::string& key : split_keys) request.Bytes(2, key);
  // By these the master knows a repeated request.
  request.Number(3, RandomNumber()).Number(4, RandomNumber());
  ARROW_ASSIGN_OR_RAISE(const Reply reply, AskMaster(table.cluster(), "CreateTable", request));
  return AwaitProcedure(table.cluster(), reply.message.Number(1));
}

Error NoSuchTable(Table& table) {
  Error error = IoError("the table {} does not exist", Quoted(table.name().ToString())).NoTable();
  const Result<Reply> reply = table.cluster().CallMaster("GetTableNames", {});
  if (!reply.ok()) return error;
  std::vector<std::string> names;
  for (const MessageView& name : reply->message.Messages(1)) {
    names.push_back(TableName{std::string(name.Bytes(1)), std::string(name.Bytes(2))}.ToString());
  }
  if (!names.empty()) error.remedy = Suggest(table.name().ToString(), names);
  return error;
}

Result<DelegationToken> ObtainToken(Cluster& cluster) {
  MessageWriter call;
  call.Bytes(1, "")
      .Bytes(2, "AuthenticationService")
      .Bytes(3, "GetAuthenticationToken")
      .Bytes(4, "");
  const auto request = MessageWriter().Message(1, MetaRegion()).Message(2, call);
  ARROW_ASSIGN_OR_RAISE(const Reply reply, Retries(cluster).Run([&] {
    return cluster.CallMeta("ExecService", request);
  }));
  const MessageView token = reply.message.Message(2).Message(2).Message(1);
  return DelegationToken{.identifier = std::string(token.Bytes(1)),
                         .password = std::string(token.Bytes(2)),
                         .kind = "HBASE_AUTH_TOKEN",
                         .service = std::string(token.Bytes(3))};
}

}  // namespace rowferry::hbase
