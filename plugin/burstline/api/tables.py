"""A result's records as a pandas or a Polars frame. A library is imported on first use."""

from collections.abc import Iterable, Mapping
from datetime import tzinfo
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct, inspect

from burstline.domain.json import with_times

if TYPE_CHECKING:
    import pandas
    import polars


class RecordTable(NamedTuple):
    """Records of one kind. Each comes with the texts that say whose it is, under `owners`."""

    kind: type[Struct]
    records: Iterable[tuple[Struct, *tuple[str, ...]]]
    owners: tuple[str, ...] = ()

    def rows(self, zone: tzinfo) -> list[dict[str, Any]]:
        return [
            dict(zip(self.owners, owners, strict=True))
            | with_times(record, lambda time: time.astimezone(zone))
            for record, *owners in self.records
        ]


def pandas_frame(table: RecordTable, zone: tzinfo) -> "pandas.DataFrame":
    import pandas

    columns = [*table.owners, *table.kind.__struct_fields__]
    return pandas.DataFrame(table.rows(zone), columns=columns)


def polars_frame(table: RecordTable, zone: tzinfo) -> "polars.DataFrame":
    """Its types come from the records' own, so they hold for an empty table or column too."""
    import polars

    plain: Mapping[type, Any] = {
        inspect.BoolType: polars.Boolean,
        inspect.IntType: polars.Int64,
        inspect.FloatType: polars.Float64,
        inspect.DateTimeType: polars.Datetime("ms", str(zone)),
    }

    def type_of(kind: inspect.Type) -> Any:
        match kind:
            case inspect.StructType(fields=fields):
                return polars.Struct({field.name: type_of(field.type) for field in fields})
            case inspect.VarTupleType(item_type=item) | inspect.TupleType(item_types=(item, *_)):
                return polars.List(type_of(item))
            case inspect.UnionType(types=(first, *_)):
                return type_of(first)
        return plain.get(type(kind), polars.String)

    own = type_of(inspect.type_info(table.kind)).to_schema()
    schema = dict.fromkeys(table.owners, polars.String) | dict(own)
    return polars.DataFrame(table.rows(zone), schema=schema)
