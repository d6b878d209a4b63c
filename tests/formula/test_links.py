"""Reading formulas that refer to other workbooks."""

import pytest

from tests.formula.books import cells, save
from tests.support.xlsx import MAIN, PACKAGE, RELATIONS, pack, parts, row


def linking(path, target):
    """A1 doubles B1 of the linked workbook, which was 5 when it was last seen."""
    made = parts(row(1, '<c r="A1"><f>[1]Rates!B1*2</f><v>10</v></c>'))
    made["xl/workbook.xml"] = made["xl/workbook.xml"].replace(
        "</sheets>",
        '</sheets><externalReferences><externalReference r:id="l"/></externalReferences>',
    )
    made["xl/_rels/workbook.xml.rels"] = made["xl/_rels/workbook.xml.rels"].replace(
        "</Rel", f'<Relationship Id="l" Type="{RELATIONS}/externalLink" Target="link.xml"/></Rel'
    )
    made["xl/link.xml"] = (
        f'<externalLink xmlns="{MAIN}" xmlns:r="{RELATIONS}"><externalBook r:id="p">'
        '<sheetNames><sheetName val="Rates"/></sheetNames><sheetDataSet><sheetData sheetId="0">'
        '<row r="1"><cell r="B1"><v>5</v></cell></row></sheetData></sheetDataSet>'
        "</externalBook></externalLink>"
    )
    made["xl/_rels/link.xml.rels"] = (
        f'<Relationships xmlns="{PACKAGE}"><Relationship Id="p" TargetMode="External" '
        f'Type="{RELATIONS}/externalLinkPath" Target="{target}"/></Relationships>'
    )
    return pack(path, made)


@pytest.fixture
def main(tmp_path):
    return linking(tmp_path / "main.xlsx", r"file:///C:\Users\kim\rates.xlsx")


def test_a_link_is_opened_only_on_request(rowferry, tmp_path, main):
    save(tmp_path / "rates.xlsx", Rates={"B1": "=3+4"})
    assert cells(rowferry, main)[0] == {"A1": 10}
    found, said = cells(rowferry, main, "--recalculate")
    assert found == {"A1": 10} and "is not opened" in said
    assert cells(rowferry, main, "--links")[0] == {"A1": 14}


def test_a_given_folder_takes_the_place_of_its_own(rowferry, tmp_path, main):
    (tmp_path / "other").mkdir()
    save(tmp_path / "rates.xlsx", Rates={"B1": 7})
    save(tmp_path / "other/rates.xlsx", Rates={"B1": 8})
    assert cells(rowferry, main, "--link-dir", "other")[0] == {"A1": 16}


def test_the_stored_path_is_never_followed(rowferry, tmp_path):
    (tmp_path / "inner").mkdir()
    rates = save(tmp_path / "rates.xlsx", Rates={"B1": 7})
    for target in ("../rates.xlsx", rates):
        main = linking(tmp_path / "inner/main.xlsx", target)
        said = rowferry("cells", main, "--links", status=1).stderr
        assert '"rates.xlsx" cannot be opened' in said and "--missing-links" in said


def test_a_missing_one_may_give_its_stored_values(rowferry, main):
    found, said = cells(rowferry, main, "--links", "--missing-links", "stored")
    assert found == {"A1": 10} and "its stored values are used" in said
    assert "needs --links" in rowferry("cells", main, "--missing-links=stored", status=2).stderr


def test_each_linked_file_has_its_password(rowferry, main):
    secret = ["--out-password", "sesame", "--out-sheet", "Rates", "--no-out-header"]
    rowferry("copy", "-", "rates.xlsx", "--from", "csv", *secret, stdin=b"a,b\n1,9\n")
    assert "encrypted" in rowferry("cells", main, "--links", status=1).stderr
    assert cells(rowferry, main, "--links", "--workbook-password", "rates.xlsx=sesame")[0] == {
        "A1": 18
    }
