#include "storage/s3/bucket.h"

#include <algorithm>
#include <sstream>

#include "core/text.h"
#include "types/scalar_text.h"

namespace rowferry::s3 {
namespace {

constexpr const char* kWriteIdHeader = "x-amz-meta-rowferry-write";
constexpr const char* kIfMissing = "If-None-Match: *";

constexpr int kPartialContent = 206;
constexpr int kConflict = 409;
constexpr int kPreconditionFailed = 412;
constexpr int kRangeNotSatisfiable = 416;

/// An ETag goes back into headers, where a line break would start another.
std::string Unquoted(std::string_view etag) {
  if (etag.starts_with("W/")) etag.remove_prefix(2);
  if (etag.size() >= 2 && etag.starts_with('"')) etag = etag.substr(1, etag.size() - 2);
  return Printable(etag);
}

std::string EtagHeader(std::string_view name, const std::string& etag) {
  return fmt::format("{}: \"{}\"", name, etag);
}

Result<int64_t> ReadObjectSize(std::string_view text) {
  int64_t size = 0;
  if (ReadInteger(text, size) == nullptr && size >= 0) return size;
  return IoError("S3 gave {} as the size of an object", Quoted(text));
}

std::string ListingQuery(const std::string& prefix, bool is_new, bool only_first) {
  return fmt::format("delimiter=%2F&prefix={}{}{}", http::EscapedValue(prefix),
                     is_new ? "&list-type=2" : "", only_first ? "&max-keys=1" : "");
}

/// Returns where the first form of a listing goes on, for a server that does not say so itself.
std::string LastListed(const Listing& listing) {
  return std::max(listing.objects.empty() ? "" : listing.objects.back().key,
                  listing.prefixes.empty() ? "" : listing.prefixes.back());
}

/// S3 sends the status of a long operation early, so only a whole body shows its success.
void RequireResult(Reply& reply, const char* result) {
  if (!reply.ok() || result == nullptr) return;
  if (const Result<pugi::xml_node> root = reply.Root(result); !root.ok()) {
    reply.error = Error::From(root.status()).OutcomeUnknown();
  }
}

}  // namespace

Bucket::Bucket(Settings settings, Context& context)
    : service_(Service::Kind::kBucket, std::move(settings), context),
      context_(context),
      puts_conditionally_(service_.settings().has_conditional_writes),
      copies_conditionally_(service_.settings().has_conditional_writes),
      deletes_conditionally_(service_.settings().has_conditional_writes) {}

Result<std::optional<Object>> Bucket::Head(const std::string& key) {
  const Reply reply = service_.Send({.method = "HEAD", .key = key});
  if (reply.is_missing_key()) return std::nullopt;
  if (!reply.ok()) return reply.error;
  ARROW_ASSIGN_OR_RAISE(const int64_t size,
                        ReadObjectSize(reply.response.Header("content-length")));
  return Object{.key = key,
                .size = size,
                .etag = Unquoted(reply.response.Header("etag")),
                .write_id = reply.response.Header(kWriteIdHeader)};
}

Result<Listing> Bucket::List(const std::string& prefix, bool only_first) {
  const bool is_new = settings().has_new_listings;
  Listing listing;
  for (std::string next;;) {
    std::string query = ListingQuery(prefix, is_new, only_first);
    if (!next.empty()) {
      query += (is_new ? "&continuation-token=" : "&marker=") + http::EscapedValue(next);
    }
    const Reply reply = service_.Send({.query = std::move(query)});
    if (!reply.ok()) return reply.error;
    ARROW_ASSIGN_OR_RAISE(const pugi::xml_node page, reply.Root("ListBucketResult"));
    for (const pugi::xml_node object : page.children("Contents")) {
      ARROW_ASSIGN_OR_RAISE(const int64_t size, ReadObjectSize(object.child_value("Size")));
      listing.objects.push_back(
          {object.child_value("Key"), size, Unquoted(object.child_value("ETag"))});
    }
    for (const pugi::xml_node folder : page.children("CommonPrefixes")) {
      listing.prefixes.emplace_back(folder.child_value("Prefix"));
    }
    // A page may be empty although more follow.
    const bool has_any = !listing.objects.empty() || !listing.prefixes.empty();
    if (!page.child("IsTruncated").text().as_bool() || (only_first && has_any)) return listing;
    std::string after = page.child_value(is_new ? "NextContinuationToken" : "NextMarker");
    if (after.empty() && !is_new) after = LastListed(listing);
    if (after.empty() || after == next) {
      return IoError("S3 gave a part of a listing, and no way to get the rest")
          .Remedy(is_new ? "if the store is an older one, pass -D fs.s3a.list.version=1" : "");
    }
    next = std::move(after);
  }
}

bool Bucket::DeniesListing(const std::string& prefix) {
  const Reply reply = service_.Send(
      {.query = ListingQuery(prefix, settings().has_new_listings, /*only_first=*/true)});
  return reply.code == "AccessDenied" && settings().connection.aws_credentials;
}

Result<bool> Bucket::Get(const Object& object, int64_t position, std::span<char> out) {
  Operation get{
      .purpose = Purpose::kContent,
      .key = object.key,
      .headers = {fmt::format("Range: bytes={}-{}", position, position + std::ssize(out) - 1)},
      .out = out};
  if (!object.etag.empty()) get.headers.push_back(EtagHeader("If-Match", object.etag));
  const Reply reply = service_.Send(get);
  if (reply.status() == kPreconditionFailed || reply.status() == kRangeNotSatisfiable ||
      reply.is_missing_key()) {
    return false;
  }
  if (!reply.ok()) return reply.error;
  // Not every server heeds If-Match.
  const std::string etag = Unquoted(reply.response.Header("etag"));
  return (etag == object.etag || etag.empty() || object.etag.empty()) &&
         reply.response.out_bytes == out.size() &&
         (reply.status() == kPartialContent || position == 0);
}

Result<bool> Bucket::Put(const NewObject& object, const Spool& bytes) {
  return Publish(object,
                 {.purpose = Purpose::kChange,
                  .method = "PUT",
                  .key = object.key,
                  .headers = HeadersOfNew(object),
                  .content = &bytes},
                 nullptr);
}

Result<std::string> Bucket::StartUpload(const NewObject& object) {
  const Reply reply = service_.Send({.purpose = Purpose::kContent,
                                     .method = "POST",
                                     .key = object.key,
                                     .query = "uploads",
                                     .headers = HeadersOfNew(object)});
  if (!reply.ok()) return reply.error;
  ARROW_ASSIGN_OR_RAISE(const pugi::xml_node root, reply.Root("InitiateMultipartUploadResult"));
  std::string id = root.child_value("UploadId");
  if (id.empty()) return IoError("S3 gave the upload no id");
  return id;
}

Result<std::string> Bucket::PutPart(const std::string& key, const std::string& upload, int number,
                                    const Spool& bytes) {
  const Reply reply = service_.Send(
      {.purpose = Purpose::kContent,
       .method = "PUT",
       .key = key,
       .query = fmt::format("partNumber={}&uploadId={}", number, http::EscapedValue(upload)),
       .content = &bytes});
  if (!reply.ok()) return reply.error;
  return reply.response.Header("etag");
}

Result<bool> Bucket::CompleteUpload(const NewObject& object, const std::string& upload,
                                    std::span<const std::string> part_etags) {
  pugi::xml_document document;
  pugi::xml_node parts = document.append_child("CompleteMultipartUpload");
  parts.append_attribute("xmlns") = "http://s3.amazonaws.com/doc/2006-03-01/";
  for (int number = 0; const std::string& etag : part_etags) {
    pugi::xml_node part = parts.append_child("Part");
    part.append_child("ETag").text() = etag.c_str();
    part.append_child("PartNumber").text() = ++number;
  }
  std::ostringstream text;
  document.save(text, "", pugi::format_raw);
  return Publish(object,
                 {.purpose = Purpose::kChange,
                  .method = "POST",
                  .key = object.key,
                  .query = "uploadId=" + http::EscapedValue(upload),
                  .headers = {"Content-Type: application/xml"},
                  .text = text.view()},
                 "CompleteMultipartUploadResult");
}

Status Bucket::AbortUpload(const std::string& key, const std::string& upload) {
  const Reply reply = service_.Send({.purpose = Purpose::kChange,
                                     .method = "DELETE",
                                     .key = key,
                                     .query = "uploadId=" + http::EscapedValue(upload)});
  return reply.ok() ? Status::OK() : reply.error.ToStatus();
}

Result<bool> Bucket::Copy(const Object& from, const std::string& to) {
  Operation copy{.purpose = Purpose::kChange,
                 .method = "PUT",
                 .key = to,
                 .headers = settings().new_object_headers};
  copy.headers.push_back("x-amz-copy-source: " + settings().address.CopySource(from.key));
  if (!from.etag.empty()) {
    copy.headers.push_back(EtagHeader("x-amz-copy-source-if-match", from.etag));
  }
  Reply reply = SendIfAble(std::move(copy), kIfMissing, copies_conditionally_);
  RequireResult(reply, "CopyObjectResult");
  if (reply.ok()) return true;
  if (reply.status() != kPreconditionFailed) return reply.error;
  // The status does not say which of the two conditions failed.
  const Result<std::optional<Object>> there = Head(to);
  if (there.ok() && !*there && !from.etag.empty() && !reply.error.is_outcome_unknown) {
    // SeaweedFS refuses the very ETag that it gives for an object that was uploaded in parts.
    const std::optional<Object> now = Head(from.key).ValueOr(std::nullopt);
    if (now && now->etag == from.etag && from.etag.contains('-')) {
      Object any_version = from;
      any_version.etag.clear();
      return Copy(any_version, to);
    }
  }
  if (!there.ok() || !*there) return reply.error;
  if (!reply.error.is_outcome_unknown) return false;
  const bool is_copy =
      from.write_id.empty() ? (*there)->etag == from.etag : (*there)->write_id == from.write_id;
  if (is_copy) return true;
  return reply.error;
}

Status Bucket::Delete(const std::string& key, const std::string& etag) {
  const Operation remove{.purpose = Purpose::kChange, .method = "DELETE", .key = key};
  const Reply reply =
      etag.empty() ? service_.Send(remove)
                   : SendIfAble(remove, EtagHeader("If-Match", etag), deletes_conditionally_);
  return reply.ok() || reply.is_missing_key() ? Status::OK() : reply.error.ToStatus();
}

std::vector<std::string> Bucket::HeadersOfNew(const NewObject& object) const {
  std::vector<std::string> headers = settings().new_object_headers;
  headers.emplace_back("Content-Type: application/octet-stream");
  headers.push_back(fmt::format("{}: {}", kWriteIdHeader, object.write_id));
  return headers;
}

Result<bool> Bucket::Publish(const NewObject& object, const Operation& operation,
                             const char* result) {
  const bool is_conditional = !object.overwrite && puts_conditionally_;
  if (!object.overwrite && !is_conditional) {
    context_.Say(Severity::kWarning,
                 fmt::format("the store of bucket {} has no conditional writes, so two runs that "
                             "write one name at the same moment may both succeed",
                             Quoted(settings().address.bucket)));
    ARROW_ASSIGN_OR_RAISE(const std::optional<Object> there, Head(object.key));
    if (there) return false;
  }
  Operation chosen = operation;
  if (is_conditional) chosen.headers.emplace_back(kIfMissing);
  Reply reply = service_.Send(chosen);
  RequireResult(reply, result);
  if (reply.ok()) return true;
  if (reply.error.is_outcome_unknown) {
    // The repetition may have failed only because an earlier attempt had succeeded.
    const std::optional<Object> there =
        reply.status() > 0 ? Head(object.key).ValueOr(std::nullopt) : std::nullopt;
    if (there && there->write_id == object.write_id) return true;
  } else if (is_conditional && reply.is_unsupported()) {
    puts_conditionally_ = false;
    return Publish(object, operation, result);
  } else if (is_conditional &&
             (reply.status() == kPreconditionFailed || reply.status() == kConflict)) {
    return false;
  }
  return reply.error;
}

Reply Bucket::SendIfAble(Operation operation, const std::string& condition,
                         std::atomic<bool>& has_conditions) {
  if (has_conditions) {
    operation.headers.push_back(condition);
    Reply reply = service_.Send(operation);
    if (!reply.is_unsupported() || reply.error.is_outcome_unknown) return reply;
    has_conditions = false;
    operation.headers.pop_back();
  }
  return service_.Send(operation);
}

}  // namespace rowferry::s3
