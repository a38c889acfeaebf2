"""Invented articles."""

FERRY = {
    "id": "ferry",
    "title": "Harbour ferry suspended after engine fire",
    "text": "The Marlow Quay ferry was suspended on Tuesday after a fire in its engine room. Twelve"
    " passengers were taken ashore by the harbour launch."
    " The operator said that buses would run until repairs end.",
}
FERRY_COPY = FERRY | {"id": "ferry-copy"}
ORCHARD = {
    "id": "orchard",
    "title": "Late frost ruins plum blossom",
    "text": "Growers in the Tessel valley expect half their usual plum harvest after two nights of frost."
    " Their cooperative has asked the province for emergency loans.",
}
LIBRARY = {
    "id": "library",
    "title": "Town library to lend telescopes",
    "text": "Readers in Ashcombe can borrow one of six telescopes from March."
    " An astronomy club paid for them.",
}
