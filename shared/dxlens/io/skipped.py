"""The files or rows that a run left out."""


class Skipped(dict[str, int]):
    """How many there are for each reason. It also remembers where the first of each is."""

    def __init__(self) -> None:
        super().__init__()
        self._first: dict[str, object] = {}

    def add(self, reason: str, place: object) -> None:
        self[reason] = self.get(reason, 0) + 1
        self._first.setdefault(reason, place)

    def lines(self) -> list[str]:
        return [
            f"Skipped {count:,}: {reason} (the first is {self._first[reason]})."
            for reason, count in self.items()
        ]
