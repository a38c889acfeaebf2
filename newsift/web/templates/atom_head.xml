<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<id>{{ id }}</id>
<title type="text">{{ head.title }}</title>
<link rel="alternate" type="text/html" href="{{ head.home_page_url }}"/>
<link rel="self" type="application/atom+xml" href="{{ head.feed_url }}"/>
{% if "next_url" in head %}
<link rel="next" type="application/atom+xml" href="{{ head.next_url }}"/>
{% endif %}
<author><name>newsift</name></author>
<updated>{{ updated|rfc3339 }}</updated>
