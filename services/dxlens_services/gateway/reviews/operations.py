"""What /openapi.json says of the /v1/reviews routes."""

from dxlens.api import reviews as api
from dxlens_services.gateway.protocols.http.operation import Operation
from dxlens_services.gateway.reviews.exports import MEDIA_TYPES

_NEW = {"encounter": {"id": "e1", "notes": [{"text": "Assessment: asthma."}]}}
_CHANGE = {"version": 1, "codes": [{"code": "J45.909", "poa": "Y"}], "status": "done"}

REVIEW_OPERATIONS = {
    "CreateReview": Operation(
        "Add an encounter to the worklist. One that is there already gets 200",
        api.Review,
        api.NewReview,
        _NEW,
        status=201,
    ),
    "ListReviews": Operation("Search the worklist", api.ReviewPage, query=api.ReviewQuery),
    "ImportReviews": Operation(
        "Add a file of encounters", api.ImportReport, query=api.ImportQuery, upload=True
    ),
    "ExportReviews": Operation(
        "Export finished reviews",
        None,
        api.ExportRequest,
        {"format": "csv"},
        media=tuple(MEDIA_TYPES.values()),
    ),
    "GetReview": Operation("Read a review", api.Review),
    "ChangeReview": Operation("Change a review", api.Review, api.ReviewChange, _CHANGE),
    "DeleteReview": Operation("Delete a review, with its notes and history", None, status=204),
    "GetReviewHistory": Operation("Read who did what to a review", api.ReviewHistory),
}
