"""Address books as CSV: those of Google, Outlook and Thunderbird, and LinkedIn's connections."""

import re
from collections.abc import Iterator

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.importers.csv_table import CsvTable, normalize_column_name
from whosees.importers.sites.contacts import Contact, Contacts, build_display_name

# The set of columns depends on the data, so they are matched by normalized title. Outlook and Thunderbird
# translate the titles: these are the English, German, French, Spanish and Japanese ones.
_COLUMNS = {
    "full_name": "name|displayname|anzeigename|nomàafficher|nombremostrado|表示名",
    "given": "firstname|givenname|vorname|prénom|nombre|名",
    "middle": "middlename|additionalname|weiterevornamen|deuxièmeprénom|segundonombre|ミドルネーム",
    "family": "lastname|familyname|nachname|nom|nomdefamille|apellidos?|姓",
    "birthday": "birthday|birthyear|geburts(tag|jahr)|anniversaire|annéedenaissance"
    "|cumpleaños|añodenacimiento|誕生[日年]",
    "emails": r"email\d+value|(primary|secondary)email|(primäre|sekundäre)?email\d?ad+resse?\d?"
    r"|adressedemessagerie\d?|adresseélectronique\w+|direccióndecorreoelectrónico(principal|secundaria|\d)?"
    r"|(電子|第\d)?メールアドレス\d?|電子メール\dアドレス",
    "phones": r"phone\d+value|(mobile|home|work|business)(phone|number)|mobiltel(efon|nr)|tel(efon)?privat"
    "|telmobile|portable|teléfonomóvil|携帯電話",
    "employers": r"organization\d*name|company|organi[sz]ation|firma|société|organización|会社名|組織",
    "jobs": r"organization\d*title|jobtitle|position|arbeitstitel|profession|puesto|役職",
    "cities": r"address\d+city|(home|business|work)city|ortprivat|privatort"
    "|ville(domicile)?|ciudaddedomicilio|自宅市区町村",
    "urls": r"website\d+value|webpage\d?|webseite\d?|pageweb\d?|páginaweb\d?|webページ\d?|url",
    "labels": "labels|groupmembership",
    "categories": "categories|kategorien|catégories|categorías|分類項目",
    "connected_on": "connectedon",
}
_GOOGLE_COLUMN = re.compile(r"labels|groupmembership|(email|phone)\d+value")
# A mailing list has names and an address too, so any other header needs this many known kinds of column.
_MIN_FIELD_COUNT = 4


def _find_columns(header: list[str]) -> dict[str, list[int]]:
    keys = list(map(normalize_column_name, header))
    return {
        field: [index for index, key in enumerate(keys) if re.fullmatch(pattern, key)]
        for field, pattern in _COLUMNS.items()
    }


def is_header(row: list[str]) -> bool:
    """Return whether `row` is the header of an address book, or of LinkedIn's connections."""
    fields = {field for field, indices in _find_columns(row).items() if indices}
    if any(_GOOGLE_COLUMN.fullmatch(normalize_column_name(title)) for title in row):
        return bool(fields & {"full_name", "given"})
    return {"given", "family"} <= fields and len(fields) >= _MIN_FIELD_COUNT


def is_linkedin_table(table: CsvTable) -> bool:
    """Return whether `table`, which starts with a header, is LinkedIn's `Connections.csv`."""
    return bool(_find_columns(table.rows[0])["connected_on"])


def read_contacts_csv(reader: Contacts, name: str, table: CsvTable) -> None:
    """Add the contacts in `table` to `reader`. Raises BadInputError if the file `name` is malformed."""
    header, last = table.rows[0], table.rows[-1]
    if table.ends_mid_line and len(last) < len(header):
        raise BadInputError("cut_off", create_text("export_contacts_cut_off", name=name))
    reader.add_file(_iter_contacts(name, table))


def _iter_contacts(name: str, table: CsvTable) -> Iterator[Contact]:
    header, *rows = table.rows
    columns = _find_columns(header)
    for row_number, row in enumerate(rows, 1):
        if any(row[len(header) :]):
            raise BadInputError("invalid", create_text("export_extra_cells", row=row_number, name=name))
        if row == header or (len(row) == 1 and not any(map(str.isalnum, row[0]))):
            continue
        values = {
            field: [
                value
                for index in indices
                if index < len(row) and row[index]
                for value in _split_cell(row[index])
            ]
            for field, indices in columns.items()
        }
        given, family = " ".join(values.pop("given") + values.pop("middle")), " ".join(values.pop("family"))
        full_name = " ".join(values.pop("full_name"))
        values["labels"] += (label for cell in values.pop("categories") for label in cell.split(";"))
        yield Contact(
            f"{given} {family}".strip() or full_name,
            build_display_name(given, family, full_name),
            "",
            " ".join(values.pop("birthday")),
            " ".join(values.pop("connected_on")),
            **values,
        )


def _split_cell(cell: str) -> list[str]:
    return [" ".join(value.split()) for value in cell.split(":::")]
