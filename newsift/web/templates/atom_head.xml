<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<id>{{ head.id }}</id>
<title type="text">{{ head.title }}</title>
<link rel="alternate" type="text/html" href="{{ head.page_url }}"/>
<link rel="self" type="application/atom+xml" href="{{ head.url }}"/>
{% if head.next_url %}
<link rel="next" type="application/atom+xml" href="{{ head.next_url }}"/>
{% endif %}
<author><name>newsift</name></author>
<updated>{{ head.updated }}</updated>
