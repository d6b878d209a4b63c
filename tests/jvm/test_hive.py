"""Hive itself, embedded, on Tez."""

import contextlib
import datetime as dt
import getpass
import itertools
from decimal import Decimal

import openpyxl
import pytest

from tests.elasticsearch.cluster import new_name
from tests.jvm.files import documents, parquet_rows, parts, sheet_rows
from tests.support.xlsx import save_rows
from tools.servers import jvm_hosts, maven
from tools.servers.jvm_hosts import HostError

pytestmark = pytest.mark.slow

#: Each release, with the artifact that has its metastore and the Tez that goes with it.
RELEASES = {
    "4.0.1": ("hive-standalone-metastore-server", "0.10.5"),
    "3.1.3": ("hive-metastore", "0.10.1"),
}
TEZ_PARTS = ("dag", "mapreduce", "runtime-internals", "runtime-library")
LEFT_OUT = ["org.apache.hadoop:*", "*:log4j-slf4j-impl"]
# Maven Central lacks some of these, and an embedded Hive needs none of them.
LEFT_OUT_OF_3 = ["org.pentaho:*", "org.apache.hbase:*", "jdk.tools:*", "co.cask.tephra:*"]
ON = """datanucleus.schema.autoCreateAll tez.local.mode tez.local.mode.without.network
    tez.runtime.optimize.local.fetch tez.ignore.lib.uris"""
OFF = """hive.metastore.schema.verification hive.metastore.try.direct.sql hive.stats.autogather
    hive.stats.column.autogather hive.exec.submit.local.task.via.child
    tez.am.tez-ui.webservice.enable"""
FOLDERS = """hive.user.install.directory tez.staging-dir hive.exec.scratchdir
    hive.exec.local.scratchdir hive.metastore.warehouse.dir"""
SETTINGS = [
    *(f"{name}=true" for name in ON.split()),
    *(f"{name}=false" for name in OFF.split()),
    *(f"{name}=$FOLDER/{name}" for name in FOLDERS.split()),
    "javax.jdo.option.ConnectionURL=jdbc:derby:memory:hive;create=true",
    "mapreduce.framework.name=local",
    "hive.execution.engine=tez",
    "hive.tez.container.size=512",
]
NAMES = (f"t{number}" for number in itertools.count())


class Hive:
    def __init__(self, host, release):
        self.host = host
        self.is_3 = release.startswith("3.")

    def __call__(self, sql):
        return sorted(self.host(sql=sql))

    def table(
        self, columns, properties, stored="stored by 'io.rowferry.hive.RowferryStorageHandler'"
    ):
        name = next(NAMES)
        listed = ", ".join(f"'{key}'='{value}'" for key, value in properties.items())
        self(f"create external table {name} ({columns}) {stored} tblproperties ({listed})")
        return name


@contextlib.contextmanager
def start_hive(start_host, release, metastore, tez):
    is_3 = release.startswith("3.")
    hadoop = maven.classpath([jvm_hosts.HADOOP_CLIENT, "org.apache.hadoop:hadoop-hdfs:3.4.1"])
    artifacts = [f"org.apache.hive:{name}:{release}" for name in ("hive-exec", metastore)]
    artifacts += [f"org.apache.tez:tez-{part}:{tez}" for part in TEZ_PARTS]
    if is_3:
        # This Hadoop needs a newer ZooKeeper than Hive 3 brings.
        artifacts.append("org.apache.zookeeper:zookeeper:3.8.4")
    own = maven.classpath(artifacts, LEFT_OUT + LEFT_OUT_OF_3 if is_3 else LEFT_OUT)
    with start_host(
        "HiveQueries", "hive", f"{hadoop}:{own}", "-Xmx2g", arguments=SETTINGS, java_8=is_3
    ) as host:
        yield Hive(host, release)


@pytest.fixture(scope="module", params=RELEASES)
def hive(request, start_host):
    with start_hive(start_host, request.param, *RELEASES[request.param]) as started:
        yield started


def test_workbooks_by_name_and_by_position(hive, tmp_path):
    save_rows(tmp_path / "a.xlsx", [("Price", "Order ID"), (1.25, 7), (2.5, 8)])
    save_rows(tmp_path / "b.xlsx", [("x",)], Q3=[("ID", "Name"), (7, "seven")])
    prices = hive.table(
        "id int, price decimal(5,2)",
        {"rowferry.location": tmp_path / "a.xlsx", "rowferry.column-names": "Order ID, Price"},
    )
    names = hive.table(
        "name string, id bigint", {"rowferry.location": tmp_path / "b.xlsx", "rowferry.sheet": "Q3"}
    )
    assert hive(f"select price from {prices}") == ["1.25", "2.50"]
    assert hive(f"select count(*) from {prices}") == ["2"]
    assert hive(f"select name, price from {prices} join {names} using (id)") == ["seven\t1.25"]


def test_the_authorizer_sees_every_file_that_a_table_names(hive, tmp_path):
    save_rows(tmp_path / "pay.xlsx", [("n",), (1,)])
    handler = "stored by 'io.rowferry.hive.RowferryStorageHandler'"

    def create(user, **properties):
        name = next(NAMES)
        listed = ", ".join(f"'rowferry.{key}'='{value}'" for key, value in properties.items())
        sql = f"create external table {name} (n int) {handler} tblproperties ({listed})"
        hive.host(sql=sql, user=user)
        return name

    owner, store = getpass.getuser(), "es://127.0.0.1:1/unused"
    assert hive(f"select * from {create(owner, location=tmp_path / 'pay.xlsx')}") == ["1"]
    denied = f"Permission denied.*stranger.*{tmp_path}"
    for properties in (
        {"location": tmp_path / "pay.xlsx"},
        {"location": tmp_path / "*.xlsx"},
        {"location": store, "rejects": tmp_path},
        {"location": store, "password-file": tmp_path / "pay.xlsx"},
    ):
        with pytest.raises(HostError, match=denied):
            create("stranger", **properties)
    for location in (f"sqlite://{tmp_path}/pay.db", "adbc://nonesuch"):
        with pytest.raises(HostError, match="under authorization"):
            create("stranger", location=location)
    own = create("stranger", location=store)
    change = f"alter table {own} set tblproperties ('rowferry.location'='{tmp_path}/pay.xlsx')"
    if not hive.is_3:
        # This authorizer has no policies for storage handlers, and says what it was asked.
        with pytest.raises(HostError, match=f"type=STORAGEHANDLER_URI, name={store}"):
            hive.host(sql=change, user="stranger")
    without_uris = {"hive.security.authorization.tables.on.storagehandlers": "false"}
    with pytest.raises(HostError, match=denied):
        hive.host(sql=change, user="stranger", conf=without_uris)


def test_text_is_not_cut(hive, tmp_path):
    save_rows(tmp_path / "a.xlsx", [("name",), ("metallica",)])
    for kind in ("varchar(5)", "char(5)"):
        table = hive.table(f"name {kind}", {"rowferry.location": tmp_path / "a.xlsx"})
        with pytest.raises(HostError, match="column 'name': 'metallica' is too long"):
            hive(f"select * from {table}")


def test_a_new_table_on_hdfs(hive, cluster_files, tmp_path):
    folder = f"/{tmp_path.name}"
    cluster_files.run("fs.FsShell", "-mkdir", folder)
    table = hive.table("n int", {"rowferry.location": f"{cluster_files.url}{folder}"})
    assert hive(f"select * from {table}") == []
    hive(f"insert into {table} values (1), (2)")
    assert hive(f"select sum(n) from {table}") == ["3"]
    cluster_files.run("fs.FsShell", "-get", folder, tmp_path / "got")
    assert parquet_rows(tmp_path / "got") == [{"n": 1}, {"n": 2}]


def test_every_type(hive, tmp_path):
    cases = {
        "boolean": ("true", True, "true"),
        "tinyint": ("-1", -1, "-1"),
        "float": ("0.5", 0.5, "0.5"),
        "decimal(20,2)": (
            "-12345678901234567.89BD",
            Decimal("-12345678901234567.89"),
            "-12345678901234567.89",
        ),
        "varchar(5)": ("'é'", "é", "é"),
        "char(3)": ("'a'", "a", "a  "),
        "date": ("date '1500-01-01'", dt.date(1500, 1, 1), "1500-01-01"),
        "timestamp": (
            "timestamp '1969-12-31 23:59:59.5'",
            dt.datetime(1969, 12, 31, 23, 59, 59, 500000),
            "1969-12-31 23:59:59.5",
        ),
        "array<int>": ("array(1, cast(null as int))", [1, None], "[1,null]"),
        "map<string,int>": ("map('k', 1)", [("k", 1)], '{"k":1}'),
        "struct<a:int,b:string>": (
            "named_struct('a', 1, 'b', 'x')",
            {"a": 1, "b": "x"},
            '{"a":1,"b":"x"}',
        ),
    }
    columns = ", ".join(f"c{number} {kind}" for number, kind in enumerate(cases))
    table = hive.table(columns, {"rowferry.location": tmp_path / "out"})
    literals, stored, shown = zip(*cases.values(), strict=True)
    hive(f"insert into {table} select {', '.join(literals)}")
    assert [tuple(row.values()) for row in parquet_rows(tmp_path / "out")] == [stored]
    assert hive(f"select * from {table}") == ["\t".join(shown)]


@pytest.mark.sample_of("4.0.1")
def test_adding_overwriting_and_failing(hive, tmp_path):
    table = hive.table("n int", {"rowferry.location": tmp_path / "out", "rowferry.to": "xlsx"})

    def stored():
        # Hive 3 has a failed task finish its file, which stays hidden until the session ends.
        files = (tmp_path / "out").glob("*.xlsx") if hive.is_3 else parts(tmp_path)
        return sorted(n for part in files for (n,) in sheet_rows(part)[1:])

    hive(f"insert into {table} values (1), (2)")
    hive(f"insert into {table} select n + 2 from {table} union all select max(n) + 3 from {table}")
    assert stored() == [1, 2, 3, 4, 5]
    with pytest.raises(HostError, match="ASSERT_TRUE"):
        hive(
            f"insert overwrite table {table} select n from {table} where assert_true(n < 5) is null"
        )
    assert stored() == [1, 2, 3, 4, 5]
    hive(f"insert overwrite table {table} select n from {table} where n = 2")
    hive(f"drop table {table}")
    assert stored() == [2]


def test_only_the_attempt_that_finished_counts(hive, tmp_path):
    (tmp_path / "in.csv").write_text("n\n1\n2\n3\n4\n5\n")
    source = hive.table("n int", {"rowferry.location": tmp_path / "in.csv"})
    table = hive.table("n int", {"rowferry.location": tmp_path / "out"})
    # The task fails the first time that it meets each of the last three rows.
    seen = f"reflect('java.lang.System', 'setProperty', concat('{table}-', n), 'x') is not null"
    hive(f"insert into {table} select n from {source} where assert_true(n < 3 or {seen}) is null")
    assert parquet_rows(tmp_path / "out") == [{"n": n} for n in range(1, 6)]


def test_mapreduce_reads_but_may_not_insert(hive, tmp_path):
    table = hive.table("n int", {"rowferry.location": tmp_path / "out"})
    hive(f"insert into {table} values (1), (2)")
    try:
        hive.host(sql="show databases", conf={"hive.execution.engine": "mr"})
        with pytest.raises(HostError, match="only on Tez"):
            hive(f"insert overwrite table {table} values (4)")
        assert hive(f"select sum(n) from {table}") == ["3"]
    finally:
        hive.host(sql="show databases", conf={"hive.execution.engine": "tez"})


def test_an_older_release_is_refused(start_host, tmp_path):
    with (
        start_hive(start_host, "3.0.0", *RELEASES["3.1.3"]) as hive,
        pytest.raises(HostError, match="needs Hive 3.1 or later, and this is Hive 3.0.0"),
    ):
        hive.table("n int", {"rowferry.location": tmp_path})


def test_es_hadoops_readme(hive, index, tmp_path):
    save_rows(
        tmp_path / "a.xlsx",
        [("name", "url", "picture"), ("metallica", "u", "p"), ("abba", "v", None)],
    )
    source = hive.table("name string, url string, picture string", {"rowferry.location": tmp_path})
    columns = "id bigint, name string, links struct<url:string, picture:string>"
    name, nodes = new_name(), {"es.host": "127.0.0.1", "es.port": index.port}
    artists = hive.table(columns, {"es.resource": f"{name}/artists/", **nodes})
    for _ in range(2):
        links = "named_struct('url', s.url, 'picture', s.picture)"
        hive(f"insert overwrite table {artists} select null, s.name, {links} from {source} s")
    assert documents(index, name) == [
        {"name": "abba", "links": {"url": "v", "picture": None}},
        {"name": "metallica", "links": {"url": "u", "picture": "p"}},
    ]
    found = hive.table(columns, {"es.resource": f"{name}/artists/_search?q=me*", **nodes})
    assert hive(f"select * from {found}") == ['NULL\tmetallica\t{"url":"u","picture":"p"}']


def test_part_of_a_struct(hive, index):
    name = index.create([{"Links": {"URL": "u", "more": 1, "size": 2}}])
    table = hive.table("links struct<size:int, url:string>", {"rowferry.location": index.url(name)})
    assert hive(f"select * from {table}") == ['{"size":2,"url":"u"}']


def test_hbase(hive, site):
    stored = site.create()
    table = hive.table(
        "k string, v string", {"rowferry.location": stored.url, "rowferry.column-names": "key,f:v"}
    )
    hive(f"insert into {table} values ('a', 'x')")
    assert stored.content() == {b"a": {(b"f", b"v"): b"x"}}
    assert hive(f"select v, count(*) from {table} group by v") == ["x\t1"]


def excel_table(serde, kind, folder):
    return (
        f"row format serde 'io.rowferry.hive.{serde}' stored as "
        f"inputformat 'io.rowferry.hive.HiveExcel{kind}FileInputFormat' "
        f"outputformat 'io.rowferry.hive.HiveExcel{kind}FileOutputFormat' location '{folder}'"
    )


def test_the_typed_serde(hive, tmp_path):
    (tmp_path / "in").mkdir()
    day = dt.date(2024, 1, 31)
    save_rows(tmp_path / "in/a.xlsx", [("A title",), ("x", "y", "z"), (None, day, 1.5)])
    columns = "nothing string, day date, price decimal(3,2)"
    keys = {"hadoopoffice.read.sheet.skiplines.num": 1, "hadoopoffice.read.header.read": "true"}
    source = hive.table(columns, keys, excel_table("ExcelSerde", "Row", tmp_path / "in"))
    assert hive(f"select * from {source}") == ["NULL\t2024-01-31\t1.50"]
    keys = {"hadoopoffice.write.header.write": "true", "office.hive.write.defaultSheetName": "Q3"}
    copy = hive.table(columns, keys, excel_table("ExcelSerde", "Row", tmp_path / "out"))
    hive(f"insert into {copy} select * from {source}")
    [written] = parts(tmp_path / "out")
    assert sheet_rows(written) == [
        ("nothing", "day", "price"),
        (None, dt.datetime(2024, 1, 31), 1.5),
    ]
    with written.open("rb") as file:
        assert openpyxl.load_workbook(file).sheetnames == ["Q3"]


def test_a_serde_takes_our_options(hive, tmp_path):
    save_rows(tmp_path / "a.xlsx", [(1,)], Q3=[(2,)])
    table = hive.table(
        "n int", {"rowferry.sheet": "Q3"}, excel_table("ExcelSerde", "Row", tmp_path)
    )
    assert hive(f"select * from {table}") == ["2"]


def test_a_serde_gives_no_values_for_hives_own_columns(hive, tmp_path):
    save_rows(tmp_path / "a.xlsx", [(1, "x", "y", "z"), (2, "x", "y", "z")])
    table = hive.table("n int", {"rowferry.sheet": 1}, excel_table("ExcelSerde", "Row", tmp_path))
    assert hive(f"select n from {table} where n > 1") == ["2"]


def test_the_cell_serde(hive, tmp_path):
    columns = "value string, note string, formula string, address string, sheet string"
    stored = excel_table("ExcelSpreadSheetCellDAOSerde", "Cell", tmp_path)
    table = hive.table(columns, {"hadoopoffice.read.locale.bcp47": "de"}, stored)
    hive(f"insert into {table} values ('a', null, null, 'A1', 'S'), (null, null, '1/2', 'B1', 'S')")
    assert [sheet_rows(part) for part in parts(tmp_path)] == [[("a", 0.5)]]
    assert hive(f"select value, formula from {table}") == ["0,5\t1/2", "a\t"]
    assert hive(f"select min(value) from {table}") == ["0,5"]
