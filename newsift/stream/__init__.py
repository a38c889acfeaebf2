"""The embedded loop, the Kafka workers and metrics."""
