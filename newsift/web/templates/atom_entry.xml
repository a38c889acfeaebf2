{% macro element(entry) %}
<entry>
<id>{{ entry.id }}</id>
<title type="text">{{ entry.title }}</title>
<link rel="alternate" href="{{ entry.url }}"/>
{% for each in entry.enclosures %}
<link rel="enclosure" href="{{ each.url }}" type="{{ each.type }}"{% if each.length %} length="{{ each.length }}"{% endif %}/>
{% endfor %}
{% if entry.outlet %}
<author><name>{{ entry.outlet }}</name></author>
{% endif %}
<category term="{{ entry.kind }}"/>
<published>{{ entry.published }}</published>
<updated>{{ entry.updated }}</updated>
<content type="html">{{ entry.html }}</content>
</entry>
{% endmacro %}
