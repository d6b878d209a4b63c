"""The keywords of the package's functions. `./dev keywords` makes this file, so do not edit it."""

# fmt: off
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict

_Path: TypeAlias = str | PathLike[str]
_Value: TypeAlias = _Path | int
_Values: TypeAlias = _Value | Iterable[_Value]
_Pairs: TypeAlias = _Values | Mapping[str, _Value] | Mapping[Any, _Value]


class _SharedOptions(TypedDict, total=False):
    add_colour: _Values | None
    """For each of these columns, add a column NAME_colour with the cells' fill colours, as
    #RRGGBB."""
    add_column: _Pairs | None
    """Add a computed column, such as "net=amount - tax" or "branch=cell('B2')"."""
    add_indent: _Values | None
    """For each of these columns, add a column NAME_indent with the cells' indent levels, from 0."""
    add_link: _Values | None
    """For each of these columns, add a column NAME_link with the cells' hyperlink targets."""
    all_sheets: bool | None
    """Read all sheets, including hidden ones, into one table. Columns are matched by name."""
    all_versions: bool | None
    """Read every version of each cell, not only the newest. It implies cells=True."""
    allow_sparse: bool | None
    """Read JSON whose objects share so few names that nearly all cells of the table are null. The
    time and the output then grow with rows times columns."""
    api_key: str | None
    """Log in with this API key, encoded or as ID:SECRET."""
    api_key_file: _Path | None
    """Take api_key from this file."""
    api_key_env: str | None
    """Take api_key from this environment variable."""
    api_key_prompt: bool | None
    """Ask for api_key at the terminal."""
    array_fields: _Values | None
    """Always read these fields as lists. A number after the colon gives the depth of nesting."""
    bad_formulas: Literal["fail", "warn"] | None
    """What to do with a formula that has no stored result and cannot be calculated: fail, or warn
    and read it as #NAME?. The default is fail."""
    binary: _Values | None
    """Decode these columns from the binary form of Java's Bytes class, as their type=, instead of
    as text. * stands for all columns but the key."""
    ca_file: _Path | None
    """Trust the certificate authorities in this PEM file."""
    cells: bool | None
    """Read one row for each cell, with the cell's position and value."""
    checkpoint_field: str | None
    """With checkpoint=, read the index in ranges of this numeric or date field, and record each
    finished range."""
    client_cert: _Path | None
    """Authenticate with the client certificate in this PEM file."""
    client_key: _Path | None
    """The PEM file with the private key, if client_cert= does not include it."""
    cloud_id: str | None
    """Connect to the Elastic Cloud deployment with this cloud id. The URL is es:///INDEX."""
    columns: _Values | None
    """Read only these columns, in this order."""
    comment: str | None
    """Skip lines that start with this text; `none` skips no lines. By default lines that start with
    # are skipped unless they look like data rows."""
    compat: Literal["hadoopoffice"] | None
    """Use the defaults of this tool for everything that no option or configuration key sets."""
    conf: _Values | None
    """Read keys from a Hadoop XML or Java properties file, or from a folder of site files."""
    date_format: _Pairs | None
    """Parse dates and times in text with this Java pattern, such as 'dd.MM.yy HH:mm'."""
    date_order: Literal["dmy", "mdy"] | None
    """Whether the day or the month comes first in text such as 03/04/2024. It overrides locale=."""
    decimal_mark: Literal["point", "comma"] | None
    """The decimal mark of numbers in text: point for 1,234.5 or comma for 1.234,5. It overrides
    locale=."""
    define: _Pairs | None
    """Set a configuration property of Hadoop, HBase, or a tool that rowferry replaces. define= is
    short for it."""
    delimiter: str | None
    """The field delimiter: a character, or `tab`. By default it is detected."""
    display_text: bool | None
    """Read each cell as the text that Excel shows under locale=, not as its stored value."""
    encoding: str | None
    """Read text in this encoding, such as windows-1252. The default is UTF-8."""
    error_cells: Literal["null", "fail", "text"] | None
    """What to do with an error cell such as #N/A: read it as null with a warning, fail its row, or
    read it as text. The default is null."""
    escape: str | None
    """The escape character, `backslash` or `none`. With one, the \\N, \\t and \\n of database dumps
    are understood. `backslash-quote` allows only \\" and \\\\ inside quotes. By default `backslash-
    quote` or `none` is detected."""
    explode: _Values | None
    """Turn each item of this list column into a row of its own."""
    families: _Values | None
    """Use only these column families. When writing, this limits what may be deleted."""
    fill_down: _Values | None
    """Fill the empty cells of these columns with the value above. Filling starts afresh in each
    sheet or file."""
    fill_merged: bool | None
    """Repeat the value of a merged range in all of its cells. By default only the first cell has
    it."""
    find_arrays: bool | None
    """Fetch all documents before the first row, to learn which fields hold arrays. Without it rows
    stream, and an array outside array_fields= is an error. The default is True."""
    flatten: bool | None
    """Turn nested fields into columns, such as address.city."""
    from_: str | None
    """The input format. By default it is detected from the content."""
    hbase_credentials: _Path | None
    """Log in with the delegation token in this Hadoop token file. The default is
    HADOOP_TOKEN_FILE_LOCATION."""
    hbase_save_credentials: _Path | None
    """Get a delegation token and save it in this new file, for workers that have no Kerberos
    ticket."""
    hbase_token: str | None
    """Log in with this delegation token, made by the leader of a cluster job. It takes priority
    over other credentials."""
    hbase_token_file: _Path | None
    """Take hbase_token from this file."""
    hbase_token_env: str | None
    """Take hbase_token from this environment variable."""
    hbase_token_prompt: bool | None
    """Ask for hbase_token at the terminal."""
    hdfs_gateway: str | None
    """Reach hdfs:///PATH through this Knox gateway, such as https://knox:8443/gateway/default."""
    hdfs_password: str | None
    """The password for hdfs_gateway=."""
    hdfs_password_file: _Path | None
    """Take hdfs_password from this file."""
    hdfs_password_env: str | None
    """Take hdfs_password from this environment variable."""
    hdfs_password_prompt: bool | None
    """Ask for hdfs_password at the terminal."""
    hdfs_user: str | None
    """Log in to hdfs_gateway= as this user."""
    header: bool
    """Take column names from the header row. With header=False, columns are named A, B, C. The
    default is True."""
    header_height: int | None
    """The number of rows in the header. They are joined into names such as Sales_Q1. By default
    merged cells decide."""
    header_pattern: str | None
    """In each column name, replace matches of this regular expression with header_replacement=."""
    header_replacement: str | None
    """The replacement for header_pattern=, in which $1 is the first group. By default matches are
    removed."""
    header_row: int | None
    """The number of the header row. By default it is the first row below any title."""
    header_with: _Values | None
    """Use the first row that contains these column names as the header, even if its position varies
    from file to file."""
    http_header: _Values | None
    """Send this header to the server of an http:// or https:// file."""
    http_header_file: _Path | None
    """Take http_header from this file."""
    http_header_env: str | None
    """Take http_header from this environment variable."""
    http_header_prompt: bool | None
    """Ask for http_header at the terminal."""
    http_retries: int | None
    """How many times to retry when a server is busy or unreachable. Each wait is longer than the
    last. The default is 12."""
    http_timeout: int | None
    """Give up on a request when the server sends nothing for this long. The default is 120."""
    http_token: str | None
    """Send this bearer token to the server of an http:// or https:// file."""
    http_token_file: _Path | None
    """Take http_token from this file."""
    http_token_env: str | None
    """Take http_token from this environment variable."""
    http_token_prompt: bool | None
    """Ask for http_token at the terminal."""
    insecure: bool | None
    """Do not verify the server's certificate."""
    keep_alive: int | None
    """How long the server keeps the search open between two requests. The default is 600."""
    keep_empty_rows: bool | None
    """Read a row of empty cells as a row of nulls, instead of skipping it."""
    keep_leading_zeros: bool | None
    """Read numbers in a format such as 00000 as the text that Excel shows, and all other cells as
    usual."""
    keep_mixed: bool | None
    """In a column that mixes numbers, dates and text, keep each cell's own type. The destination
    must be a workbook or accept Arrow unions. By default such a column becomes text."""
    key_prefix: str | None
    """Use only rows whose key starts with this. When writing, this limits what may be deleted."""
    keytab: _Path | None
    """The keytab file that holds the key of principal=."""
    later_sheets_from: int | None
    """For a table that continues over several sheets: read the later sheets from this row on, with
    no header, into the columns of the first."""
    latin1: bool | None
    """Convert non-ASCII characters to Latin-1 bytes, as hbtools did, instead of UTF-8."""
    leave_open: bool | None
    """Do not close the search at the end, but let it expire. Use this when the workers of a cluster
    job read on after its leader has ended."""
    limit: int | None
    """Stop after this many rows."""
    link_dir: _Path | None
    """As links=True, but look for the linked workbooks in this folder."""
    links: bool | None
    """Recalculate with the current values of linked workbooks, which are found by file name in the
    workbook's own folder."""
    locale: str | None
    """The locale of numbers, amounts and dates in text, such as de-DE. Without it, only unambiguous
    text is converted, and cells are displayed in US formats."""
    max_part_size: int | str | None
    """Refuse a zip member or a part of a workbook that is larger than this when decompressed. The
    default is 32GiB."""
    max_rate: int | None
    """Transfer at most this many rows a second, to limit the load on a live cluster."""
    memory: int | str | None
    """The memory budget for data. What does not fit goes to temp_dir=. The default is 512MiB."""
    meta: _Values | None
    """Add these metadata fields of each document as columns."""
    missing_links: Literal["fail", "stored"] | None
    """What to do if a linked workbook is missing: fail, or warn and use its cached values. The
    default is fail."""
    null_value: _Values | None
    """Read this text as null."""
    origin_columns: bool | None
    """Add the columns _file, _sheet and _row, which say where each row came from."""
    overwrite: bool | None
    """Replace the destination if it already exists."""
    page_size: int | None
    """Fetch this many documents in a request. The default follows their size."""
    paging: Literal["auto", "pit", "scroll"] | None
    """Page through the results with a point in time (pit) or a scroll. auto uses a scroll for
    sorted reads and on older servers. The default is auto."""
    password: str | None
    """The source's password."""
    password_file: _Path | None
    """Take password from this file."""
    password_env: str | None
    """Take password from this environment variable."""
    password_prompt: bool | None
    """Ask for password at the terminal."""
    password_alias: str | None
    """The entry to use in password_store=. The default is the workbook's file name."""
    password_store: _Path | None
    """Take each workbook's password from a JCEKS or PKCS#12 key store."""
    password_store_password: str | None
    """The password of password_store=."""
    password_store_password_file: _Path | None
    """Take password_store_password from this file."""
    password_store_password_env: str | None
    """Take password_store_password from this environment variable."""
    password_store_password_prompt: bool | None
    """Ask for password_store_password at the terminal."""
    path_prefix: str | None
    """Add this prefix to the path of every request, for a cluster behind a reverse proxy."""
    principal: str | None
    """Log in to Kerberos as this principal, with keytab=. By default, use kinit's ticket."""
    property: _Pairs | None
    """Read only workbooks in which the whole value of this document property matches the regular
    expression."""
    property_match: Literal["all", "any"] | None
    """Whether all or any of several property= conditions must match. The default is all."""
    proxy: str | None
    """Connect through this HTTP or SOCKS proxy."""
    proxy_file: _Path | None
    """Take proxy from this file."""
    proxy_env: str | None
    """Take proxy from this environment variable."""
    proxy_prompt: bool | None
    """Ask for proxy at the terminal."""
    query: str | None
    """The SQL query to read. For Elasticsearch, a query string or a JSON query that selects the
    documents."""
    query_file: _Path | None
    """Take the query from this file."""
    quiet: bool | None
    """Print no notes and show no progress bar."""
    quoting: bool | None
    """Treat double quotes as enclosing a value. With quoting=False they are ordinary characters.
    The default is True."""
    range: str | None
    """Read only this range of cells, such as B3:F90, B:F or 3:90. B3 alone reads from that cell to
    the end."""
    raw: bool | None
    """Copy each _source unchanged, with its id and routing and the index's mappings and settings.
    This is the default from index to index."""
    recalculate: bool | None
    """Recalculate all formulas. By default a formula is calculated only if its stored result is
    missing or a placeholder."""
    records: str | None
    """The path to the array of records in a JSON document, such as data or hits.hits._source."""
    refresh: bool | None
    """Refresh the index before reading, so that recently written documents are included. The
    default is True."""
    rename: _Pairs | None
    """Rename a column."""
    round: bool | None
    """Round numbers and truncate times that have more digits than their declared type holds,
    instead of failing. The changed values are counted."""
    row_groups: _Values | None
    """Read only this range of row groups of one file. Counting starts at 0, and END is not
    included."""
    s3_endpoint: str | None
    """The URL of an S3-compatible server, such as http://localhost:9000. The default is
    AWS_ENDPOINT_URL, or else AWS."""
    schema: _Path | None
    """Take the columns and their types from this file, written by `inspect --json`."""
    sheet: _Values | None
    """The sheet to read, by name or by number from 1. Jan,Mar reads two sheets, and Jan:Mar all
    from Jan to Mar. The default is the first visible sheet that has data."""
    sheet_pattern: str | None
    """Read every sheet whose whole name matches."""
    sigv4: str | None
    """Sign requests for Amazon OpenSearch, with the credentials that AWS's own tools would find.
    SERVICE is es, or aoss for serverless."""
    since: str | None
    """Read only cells whose timestamp is at or after this date, time or number of milliseconds."""
    skip_bad_files: bool | None
    """Skip files and sheets that cannot be read or whose columns do not match the others, with a
    warning."""
    skip_columns: _Values | None
    """Leave out these columns."""
    skip_footer: int | None
    """Leave out the last N rows that are not empty."""
    skip_hidden_rows: bool | None
    """Leave out rows that are hidden or filtered out."""
    skip_rows: int | None
    """Skip this many rows at the top, counting empty ones."""
    skip_struck_rows: bool | None
    """Leave out rows in which every value is struck through."""
    skip_totals: bool | None
    """Skip total and subtotal rows, which are recognised by their labels and sums."""
    slices: int | None
    """Read this many parts at once. The default is one for each shard, up to 8."""
    sort: _Values | None
    """Sort the rows by these columns, before any limit=. Elasticsearch sorts on the server."""
    sort_cells: bool | None
    """Sort a sheet's cells before reading. This is only needed for a large sheet that is stored out
    of order, when all column types are declared."""
    start_key: str | None
    """Start at this row key. \\xHH stands for a byte. When writing, this limits what may be
    deleted."""
    stop_at_blank_row: bool | None
    """End the table at its first blank row."""
    stop_key: str | None
    """Stop before this row key. When writing, this limits what may be deleted."""
    table: str | None
    """Read this Excel table or named range, or this table or view of a database."""
    table_number: int | None
    """Which table to read from a sheet that has several. inspect shows their numbers."""
    temp_dir: _Path | None
    """The folder for temporary files. The default is TMPDIR, or else /tmp."""
    threads: int | None
    """The number of threads. The default is one for each available core, but at most one for every
    16 MiB of memory=."""
    timezone: str | None
    """The time zone for converting between timestamps with and without a zone, such as
    Europe/Berlin. The default is UTC."""
    token: str | None
    """Log in with this bearer token."""
    token_file: _Path | None
    """Take token from this file."""
    token_env: str | None
    """Take token from this environment variable."""
    token_prompt: bool | None
    """Ask for token at the terminal."""
    trim: bool | None
    """Remove spaces around unquoted values. By default this happens if every delimiter is followed
    by a space."""
    trust_store: _Path | None
    """Verify signatures, and accept only signers certified by a certificate in this PEM, PKCS#12 or
    JKS file."""
    trust_store_password: str | None
    """The password of trust_store=."""
    trust_store_password_file: _Path | None
    """Take trust_store_password from this file."""
    trust_store_password_env: str | None
    """Take trust_store_password from this environment variable."""
    trust_store_password_prompt: bool | None
    """Ask for trust_store_password at the terminal."""
    type: Any | None
    """Read a column as this type, such as string, int64, float64, decimal(18,2), bool, date, time
    or timestamp. The name * stands for all other columns."""
    unpivot_except: _Values | None
    """Unpivot (melt) the table: keep these columns, and turn each cell of the other columns into a
    row."""
    unpivot_into: _Values | None
    """Name the two columns that unpivoting makes. The default is name,value. For a header of
    several rows, you can give a name for each row."""
    until: str | None
    """Read only cells whose timestamp is before this date, time or number of milliseconds."""
    unwrap_formulas: bool | None
    """Read ="0012" as the text 0012. Exports use that form to protect leading zeros from Excel. The
    default is True."""
    user: str | None
    """Log in to the source as this user."""
    verify_signature: bool | None
    """Refuse a workbook unless it is signed and has not changed since."""
    where: str | None
    """Read only rows that meet a condition, such as "amount > 100 and region = 'EU'"."""
    workbook_password: _Pairs | None
    """The password for one of several workbooks, given by its name or path."""
    workbook_password_file: _Path | None
    """Take workbook_password from this file."""
    workbook_password_env: str | None
    """Take workbook_password from this environment variable."""
    workbook_password_prompt: bool | None
    """Ask for workbook_password at the terminal."""


class ReadOptions(_SharedOptions, total=False):
    max_rejects: int | None
    """Fail when more rows than this are rejected. The default is 10000."""
    rejects: _Path | None
    """Write rows that cannot be converted or stored to this JSON Lines file and continue, instead
    of failing."""


class CopyOptions(_SharedOptions, total=False):
    append: bool | None
    """Add to the destination: new files to a folder, or rows to a database table. For an index, it
    allows loading a file that has changed since it was last loaded."""
    changed_files: Literal["fail", "copy", "skip"] | None
    """What to do with a source file that has changed since state= recorded it. The default is
    fail."""
    checkpoint: _Path | None
    """Save progress in this file, so that running the same command again resumes an interrupted
    copy. The destination must be a folder or a store."""
    checkpoint_rows: int | None
    """When reading from a store, save a checkpoint after about this many rows. The default is
    250000."""
    dry_run: bool | None
    """Show the columns and the plan, and write nothing. For HBase, also count the changes to the
    table."""
    key: _Values | None
    """The columns that form the HBase row key, document id or primary key. Use the names after
    rename=."""
    max_deletes: int | None
    """Change nothing if more than this many rows, cells or documents would be deleted. It is
    required to delete with an empty source, or with one that has an unreadable key."""
    max_rejects: int | None
    """Fail when more rows than this are rejected. The default is 10000."""
    max_rows_per_file: int | None
    """Write a folder, and start a new file after this many rows."""
    out_add_rows: bool | None
    """Insert rows that are in the source but not in the table. The default is True."""
    out_add_values: bool | None
    """Insert cells that are in the source but missing from an existing row. The default is True."""
    out_after: _Values | None
    """Run this statement in the copy's transaction, after the last row."""
    out_api_key: str | None
    """Log in with this API key, encoded or as ID:SECRET."""
    out_api_key_file: _Path | None
    """Take out_api_key from this file."""
    out_api_key_env: str | None
    """Take out_api_key from this environment variable."""
    out_api_key_prompt: bool | None
    """Ask for out_api_key at the terminal."""
    out_before: _Values | None
    """Run this statement in the copy's transaction, before the table is opened."""
    out_binary: _Values | None
    """Encode these columns in the binary form of Java's Bytes class, instead of as text. * stands
    for all columns but those of the key."""
    out_bom: bool | None
    """Start each file with a byte order mark (BOM), so that Excel opens it as UTF-8."""
    out_bulk_rows: int | None
    """The largest number of documents in one bulk request. 0 sets no limit. The default is
    10000."""
    out_bulk_size: int | str | None
    """The largest size of one bulk request. The default is 2MiB."""
    out_by_position: bool | None
    """Match the columns of an existing table by their positions, and not by name."""
    out_ca_file: _Path | None
    """Trust the certificate authorities in this PEM file."""
    out_cell_addresses: bool | None
    """Store the address of every cell in an xlsx file. Without them the file is smaller, but some
    readers refuse it. The default is True."""
    out_cells: bool | None
    """Write one cell for each input row. The input has the columns that the cells command
    prints."""
    out_chaining: Literal["cbc", "cfb", "ecb"] | None
    """The cipher's chaining mode. The default is cbc for agile and ecb for standard encryption."""
    out_chart: _Values | None
    """Put a column, bar, line, pie or scatter chart of some columns beside the table, as in
    column:item:amount,cost."""
    out_cipher: Literal["aes256", "aes192", "aes128", "des3", "des3_112", "des", "rc2"] | None
    """Encrypt with this cipher. The default is aes256."""
    out_client_cert: _Path | None
    """Authenticate with the client certificate in this PEM file."""
    out_client_key: _Path | None
    """The PEM file with the private key, if client_cert= does not include it."""
    out_cloud_id: str | None
    """Connect to the Elastic Cloud deployment with this cloud id. The URL is es:///INDEX."""
    out_column_width: _Pairs | None
    """Make a column this many characters wide."""
    out_comment_author: str | None
    """With out_cells=True, the default author of comments. The default is rowferry."""
    out_comment_height: int | None
    """With out_cells=True, the default height of comments. The default is 4."""
    out_comment_width: int | None
    """With out_cells=True, the default width of comments. The default is 2."""
    out_compare: Literal["auto", "scan", "gets"] | None
    """How to read the table to compare it with the source: with one scan or with batched gets. auto
    picks the one that reads less. The default is auto."""
    out_compression: Literal["snappy", "zstd", "gzip", "lz4", "brotli", "none"] | None
    """The compression codec of Parquet files. The default is snappy."""
    out_compression_level: int | None
    """Compress the file from 0 (not at all) to 9 (smallest, and many times slower). The default is
    1."""
    out_concurrency: int | None
    """The number of bulk requests to send at the same time. The default is 4."""
    out_create_index: bool | None
    """Create the index if it is missing. The default is True."""
    out_create_table: bool | None
    """Create the table if it is missing, with the families of the source's cells."""
    out_date_number_format: str | None
    """Show all date columns in this number format of Excel."""
    out_defuse_formulas: bool | None
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    out_delete_rows: bool | None
    """Delete the rows or documents that the source does not have."""
    out_delete_values: bool | None
    """Delete cells that are null or missing in the source's row."""
    out_delimiter: str | None
    """Separate values with this character, or with `tab`. The default is a comma, or for tsv a
    tab."""
    out_drop_down: _Pairs | None
    """Give the cells of a column a list of choices."""
    out_encryption: Literal["agile", "standard"] | None
    """The encryption scheme: agile is that of Excel 2010 and later, and standard that of Excel
    2007. The default is agile."""
    out_exact_names: bool | None
    """Store column names that differ only in case as they are. Spark and Hive refuse such a file,
    so by default other programs see the second name with _2 added."""
    out_family: str | None
    """The column family for columns whose names are not of the form FAMILY:QUALIFIER."""
    out_file_compression: Literal["gzip", "bzip2", "zstd"] | None
    """Compress each output file, and add a suffix such as .gz to its name."""
    out_follow_export: bool | None
    """If the source was exported from HBase, use the column types, encodings, table name and export
    time recorded in it. The default is True."""
    out_formula: _Pairs | None
    """Add a formula column, such as total=[@price]*[@count]. The results are stored too."""
    out_freeze_columns: int | None
    """Keep the table's first N columns in view while the others scroll."""
    out_full_text: _Values | None
    """Map these columns as text, so that a search finds single words. NAME.keyword keeps the whole
    value for filters and sorting. * matches any part of a name."""
    out_hash: Literal["sha512", "sha384", "sha256", "sha1", "md5"] | None
    """Derive the keys with this hash, instead of sha512 (agile) or sha1 (standard)."""
    out_header: bool | None
    """Write the column names as the first row. The default is True."""
    out_highlight: _Pairs | None
    """Colour the cells that meet a condition, as in 'red=amount < 0', or their rows with row:red.
    scale=NAME and bar=NAME give a column a colour scale or data bars."""
    out_id_seed: str | None
    """For rows from a pipe, make each id from this text and the row's number, so that a second run
    with the same text replaces the documents instead of adding them again."""
    out_insecure: bool | None
    """Do not verify the server's certificate."""
    out_key_separator: str | None
    """The separator between the parts of a composite row key. The default is :."""
    out_last_wins: bool | None
    """When several rows have the same id, keep the last one instead of reporting an error."""
    out_link_columns: _Values | None
    """Make hyperlinks of the http, https and mailto addresses in these columns."""
    out_link_dir: _Path | None
    """As out_links=True, but look for the linked workbooks in this folder."""
    out_link_password: _Pairs | None
    """The password of the linked workbook that has this name."""
    out_link_password_file: _Path | None
    """Take out_link_password from this file."""
    out_link_password_env: str | None
    """Take out_link_password from this environment variable."""
    out_link_password_prompt: bool | None
    """Ask for out_link_password at the terminal."""
    out_links: bool | None
    """Calculate formulas with the linked workbooks, which are found by file name in the
    destination's folder."""
    out_mapping: _Path | None
    """Create the index with the mappings and settings in this JSON file. Columns that the file does
    not map get their usual mapping."""
    out_nanoseconds: bool | None
    """Always store nanosecond timestamps as nanoseconds, which some readers refuse. By default they
    become microseconds if the source shows that nothing is lost. out_nanoseconds=False always
    truncates them to microseconds."""
    out_newer: Literal["fail", "keep", "replace"] | None
    """What to do if the table was changed after the source was exported from it: fail without
    writing, keep the table's changes, or replace them. The default is fail, or replace with
    overwrite=True."""
    out_nulls: bool | None
    """Write null fields instead of leaving them out. This is the default for update and upsert."""
    out_number_format: _Pairs | None
    """Show a column in one of Excel's number formats, such as amount=#,##0.00."""
    out_on_conflict: str | None
    """End the INSERT statement with this ON CONFLICT clause, in place of key=."""
    out_operation: Literal["index", "create", "update", "upsert", "delete"] | None
    """The bulk operation: index replaces whole documents, create only adds new ones, update merges
    into existing ones, upsert merges or adds, and delete removes them. The default is index."""
    out_page_setup: _Values | None
    """Set the sheet to print one page wide, with the header row and page number on each page. Give
    the paper (a3, a4, a5, letter or legal), portrait or landscape, or both."""
    out_password: str | None
    """The destination's password."""
    out_password_file: _Path | None
    """Take out_password from this file."""
    out_password_env: str | None
    """Take out_password from this environment variable."""
    out_password_prompt: bool | None
    """Ask for out_password at the terminal."""
    out_password_alias: str | None
    """The entry to use in out_password_store=. The default is the destination's file name."""
    out_password_store: _Path | None
    """Encrypt the workbook with a password from a JCEKS or PKCS#12 key store."""
    out_password_store_password: str | None
    """The password of out_password_store=."""
    out_password_store_password_file: _Path | None
    """Take out_password_store_password from this file."""
    out_password_store_password_env: str | None
    """Take out_password_store_password from this environment variable."""
    out_password_store_password_prompt: bool | None
    """Ask for out_password_store_password at the terminal."""
    out_path_prefix: str | None
    """Add this prefix to the path of every request, for a cluster behind a reverse proxy."""
    out_pipeline: str | None
    """Pass documents through this ingest pipeline."""
    out_plain: bool | None
    """Write no formatting: no bold or frozen header, no filter, and no fitted widths for text
    columns."""
    out_private: bool | None
    """Make the output files readable only by their owner."""
    out_property: _Pairs | None
    """Set a property of the document, such as title, author or custom.Department."""
    out_proxy: str | None
    """Connect through this HTTP or SOCKS proxy."""
    out_proxy_file: _Path | None
    """Take out_proxy from this file."""
    out_proxy_env: str | None
    """Take out_proxy from this environment variable."""
    out_proxy_prompt: bool | None
    """Ask for out_proxy at the terminal."""
    out_refresh: bool | None
    """Refresh the index at the end, so that the documents are searchable at once. The default is
    True."""
    out_regions: int | None
    """Pre-split a new table into this many regions with equal numbers of rows. The default is 1."""
    out_routing: str | None
    """Route each document by its value in this column."""
    out_server_ids: bool | None
    """Send no ids, for a server that makes its own, such as a vector or time-series collection of
    Amazon OpenSearch Serverless. A retry or a second run can then add a row twice."""
    out_sheet: _Values | None
    """The name of the sheet. The default is Sheet1. Give it once for each source to put each on a
    sheet of its own."""
    out_sheet_per_source: bool | None
    """Put each source on a sheet of its own, named after it."""
    out_sign_alias: str | None
    """The key to take, if out_sign_key= holds several."""
    out_sign_cert: _Path | None
    """The signer's certificate and its issuers, if out_sign_key= does not hold them."""
    out_sign_hash: Literal["sha256", "sha384", "sha512"] | None
    """Sign with this hash. The default is sha256."""
    out_sign_key: _Path | None
    """Sign the workbook with the private key in a PEM, PKCS#12, JKS or JCEKS file."""
    out_sign_password: str | None
    """The password of out_sign_key=."""
    out_sign_password_file: _Path | None
    """Take out_sign_password from this file."""
    out_sign_password_env: str | None
    """Take out_sign_password from this environment variable."""
    out_sign_password_prompt: bool | None
    """Ask for out_sign_password at the terminal."""
    out_sigv4: str | None
    """Sign requests for Amazon OpenSearch, with the credentials that AWS's own tools would find.
    SERVICE is es, or aoss for serverless."""
    out_spill: bool | None
    """Continue on a new sheet when one is full, instead of failing. The default is True."""
    out_start_cell: str | None
    """The top left cell of the table. The default is A1."""
    out_store_key: bool | None
    """Also store the key column as a cell. The columns of a composite key are always stored."""
    out_table: _Values | None
    """The database table to write to. In a workbook, the name of the Excel table to create, or to
    fill in out_template=, where you can give one for each source."""
    out_table_style: str | None
    """Make the rows an Excel table in this style: light1 to light21, medium1 to medium28, dark1 to
    dark11, or none."""
    out_template: _Path | None
    """Fill a copy of this workbook. The rows go into the table or named range out_table=, or start
    at out_start_cell=, or add or replace the sheet out_sheet=."""
    out_template_password: str | None
    """The password of out_template=, if it is not out_password=."""
    out_template_password_file: _Path | None
    """Take out_template_password from this file."""
    out_template_password_env: str | None
    """Take out_template_password from this environment variable."""
    out_template_password_prompt: bool | None
    """Ask for out_template_password at the terminal."""
    out_timestamp_number_format: str | None
    """Show all timestamp columns in this number format of Excel."""
    out_title: str | None
    """Put this title above the table. {sheet} stands for the sheet's name, and {column} for the
    value of a column that splits the rows into sheets or files."""
    out_token: str | None
    """Log in with this bearer token."""
    out_token_file: _Path | None
    """Take out_token from this file."""
    out_token_env: str | None
    """Take out_token from this environment variable."""
    out_token_prompt: bool | None
    """Ask for out_token at the terminal."""
    out_totals: _Pairs | None
    """Add a totals row with a column's sum, average, count, count-numbers, min, max, stdev or var.
    The totals follow the table's filter."""
    out_truncate_text: bool | None
    """Cut text to the 32,767 characters that a cell holds, instead of refusing its row."""
    out_unordered: bool | None
    """Write rows in parallel, in any order, as the workers of a cluster must. If several rows have
    the same key, any of them may be kept."""
    out_update_values: bool | None
    """Update cells whose value differs from the source. The default is True."""
    out_user: str | None
    """Log in to the destination as this user."""
    out_versions: int | None
    """The number of versions of a cell that a new table keeps. The default is as many as the
    source's cells have."""
    out_wrap_columns: _Values | None
    """Wrap the text of these columns."""
    out_write_id: str | None
    """Make a repeated job safe: put this ID in the names of the new files, and write nothing if the
    folder already has files with that ID."""
    partition_by: _Values | None
    """Write a Hive-style partitioned folder, with a KEY=VALUE subfolder for each value of these
    columns. Use the names after rename=."""
    rejects: _Path | None
    """Write rows that cannot be converted or stored to this JSON Lines file and continue, instead
    of failing."""
    replace_partitions: bool | None
    """Replace the partitions of a folder that get new rows, and keep the others."""
    report: _Path | None
    """Write the outcome, counts, warnings and times to this JSON file, also after a failure."""
    state: _Path | None
    """Copy incrementally: remember in this file what was copied, and next time copy only what is
    new."""
    state_field: str | None
    """The column that identifies new rows for state=, such as an id or a timestamp that only
    increases. It is required for a database, an index or an HBase table."""
    to: str | None
    """The output format. By default it comes from the destination's extension."""
    verify: bool | None
    """After writing, read the destination back, and fail if it differs from the rows that were
    sent."""


class DiffOptions(_SharedOptions, total=False):
    a_option: _Pairs | None
    """Give a source option to A alone, such as sheet=Q3, no-header or password-env=PW."""
    b_option: _Pairs | None
    """Give a source option to B alone."""
    differences: _Path | None
    """Write all differences to this file as a table. Its extension or to= sets the format."""
    key: _Values | None
    """The columns that form the HBase row key, document id or primary key. Use the names after
    rename=."""
    report: _Path | None
    """Write the outcome, counts, warnings and times to this JSON file, also after a failure."""
    to: str | None
    """The output format. By default it comes from the destination's extension."""
