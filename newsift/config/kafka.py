"""Where the Kafka cluster is, how to sign in to it, and how newsift's topics are made."""

import re
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, SecretStr, field_validator, model_validator

from newsift.config.section import Section, listed

_ADDRESS = re.compile(r"(?:[\w.-]+|\[[\da-fA-F:.]+\])(?::(\d{1,5}))?")


class KafkaSettings(Section):
    brokers: str = "127.0.0.1:9092"
    prefix: str = Field(default="", pattern=r"^[A-Za-z0-9._-]{0,100}$")
    partitions: int = Field(default=8, ge=1, le=1000)
    replication: int | None = Field(default=None, ge=1)
    retention_days: float = Field(default=7, gt=0)
    session_timeout_seconds: float = Field(default=30, ge=1, le=900)
    """How long a silent worker keeps its partitions, and how long a transaction may stay open."""
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    username: str | None = None
    password: SecretStr | None = None
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    key_password: SecretStr | None = None

    @field_validator("brokers", mode="before")
    @classmethod
    def _addresses(cls, written: object) -> str:
        addresses = re.split(r"\s*,\s*", ",".join(map(str, listed(written))).strip())
        for found in map(_ADDRESS.fullmatch, addresses):
            if not (found and 0 < int(found[1] or 9092) < 65536):
                raise ValueError("must be HOST:PORT, or several joined by commas")
        return ",".join(addresses)

    @model_validator(mode="after")
    def _security_is_whole(self) -> Self:
        # A setting that the protocol ignores would leave the user believing in a protection they lack.
        sasl = self.security_protocol.startswith("SASL")
        if (self.username or self.password) and not sasl:
            raise ValueError("a username or password needs security_protocol SASL_SSL or SASL_PLAINTEXT")
        if (self.ca_file or self.cert_file or self.key_file) and not self.security_protocol.endswith("SSL"):
            raise ValueError("certificates need security_protocol SSL or SASL_SSL")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        return self
