"""Pages, output feeds and webhooks."""

from typing import Any, Self

from pydantic import Field, HttpUrl, Secret, SecretStr, field_validator, model_validator

from newsift.config.section import Section

SHORTEST_TOKEN = 16


class WebhookSettings(Section):
    url: Secret[HttpUrl]
    """Secret, because many services put their key in it."""
    secret: SecretStr | None = None
    """Signs each request."""

    @model_validator(mode="before")
    @classmethod
    def _from_bare_url(cls, value: Any) -> Any:
        return {"url": value} if isinstance(value, str) else value


class WebSettings(Section):
    listen: str = "127.0.0.1:8377"
    token: SecretStr | None = None
    public_url: HttpUrl | None = None
    feed_days: float = Field(14, gt=0, le=90)
    feed_entries: int = Field(5000, ge=1, le=50_000)
    feed_text_characters: int = Field(2000, ge=0)
    show_pictures: bool = False
    """Without being asked. Each one tells its server who is reading."""
    stalled_after_seconds: float = Field(300, gt=0)
    webhooks: dict[str, WebhookSettings] = Field(default_factory=dict)

    @field_validator("token")
    @classmethod
    def _hard_to_guess(cls, token: SecretStr | None) -> SecretStr | None:
        if token is not None and len(token) < SHORTEST_TOKEN:
            raise ValueError(f"it must have {SHORTEST_TOKEN} characters or more; try `openssl rand -hex 24`")
        return token

    @model_validator(mode="after")
    def _public_needs_token(self) -> Self:
        if self.public_url and not self.token:
            raise ValueError("public_url needs a token; set NEWSIFT_WEB__TOKEN")
        return self
