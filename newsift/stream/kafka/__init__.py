"""The Kafka way to run: three kinds of worker around the same `NoveltyFilter`."""
