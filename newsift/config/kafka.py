"""Kafka settings."""

from newsift.config.section import Section


class KafkaSettings(Section):
    pass
