<entry>
<id>{{ entry.id }}</id>
<title type="text">{{ entry.title }}</title>
<link rel="alternate" href="{{ entry.url }}"/>
{% for each in entry.attachments %}
<link rel="enclosure" href="{{ each.url }}" type="{{ each.mime_type }}"{% if each.size_in_bytes %} length="{{ each.size_in_bytes }}"{% endif %}/>
{% endfor %}
{% for author in entry.authors %}
<author><name>{{ author.name }}</name></author>
{% endfor %}
<category term="{{ entry.tags[0] }}"/>
<published>{{ entry.date_published }}</published>
<updated>{{ entry.date_modified }}</updated>
<content type="html">{{ entry.content_html }}</content>
</entry>

