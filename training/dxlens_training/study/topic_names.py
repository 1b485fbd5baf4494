"""Names for topics: their top terms, or what an OpenAI-compatible endpoint makes of those."""

from typing import NamedTuple

import httpx

from dxlens.errors import InvalidInputError, UnavailableError

_TERMS_IN_A_NAME = 3
_NAME_CHARACTERS = 60
_TIMEOUT_SECONDS = 120
_INSTRUCTION = (
    "The user lists the top words of a topic found in clinical notes. "
    "Answer with a title for that topic of at most five words, and nothing else."
)


class Endpoint(NamedTuple):
    """`url` is the API's base, such as http://localhost:8000/v1."""

    url: str
    model: str
    key: str = ""


def name_from_terms(terms: list[str]) -> str:
    return ", ".join(terms[:_TERMS_IN_A_NAME])


def ask_for_name(client: httpx.Client, endpoint: Endpoint, terms: list[str]) -> str:
    """The terms are all that is sent. The answer is another program's, so it is only ever text."""
    messages = [
        {"role": "system", "content": _INSTRUCTION},
        {"role": "user", "content": ", ".join(terms)},
    ]
    try:
        response = client.post(
            endpoint.url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions",
            json={"model": endpoint.model, "messages": messages},
            headers={"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {},
            timeout=_TIMEOUT_SECONDS,
        )
        answer = response.raise_for_status().json()["choices"][0]["message"]["content"]
        name = "".join(filter(str.isprintable, " ".join(answer.split()))).strip("\"'*.")
    except (httpx.InvalidURL, httpx.UnsupportedProtocol):
        raise InvalidInputError("--topic-endpoint must be an http:// or https:// URL.") from None
    except httpx.HTTPStatusError as error:
        raise _failure(f"answered with status {error.response.status_code}") from None
    except httpx.HTTPError as error:
        raise _failure(f"could not be reached ({type(error).__name__})") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise _failure("did not answer with a chat completion") from None
    return name[:_NAME_CHARACTERS] or name_from_terms(terms)


def _failure(cause: str) -> UnavailableError:
    return UnavailableError(
        f"The endpoint that names topics {cause}. Check --topic-endpoint, --topic-model and "
        "DXLENS_TOPIC_KEY, or leave them out. The study resumes where it stopped."
    )
