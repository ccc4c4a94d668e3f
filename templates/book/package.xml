<?xml version="1.0" encoding="UTF-8"?>
<package xmlns="http://www.idpf.org/2007/opf" version="3.0" unique-identifier="identifier" xml:lang="{{ site.language }}">
  <metadata xmlns:dc="http://purl.org/dc/elements/1.1/">
    <dc:identifier id="identifier">stepmark:{{ identifier }}</dc:identifier>
    <dc:title>{{ title }}</dc:title>
    <dc:language>{{ site.language }}</dc:language>
    {#- The format demands a date, and the same sources must give the same bytes. #}
    <meta property="dcterms:modified">1980-01-01T00:00:00Z</meta>
  </metadata>
  <manifest>
    <item id="contents" href="contents.xhtml" media-type="application/xhtml+xml" properties="nav"/>
    <item id="style" href="book.css" media-type="text/css"/>
    {%- for item in items %}
    <item id="{{ item.name }}" href="{{ item.name }}" media-type="{{ item.kind }}"{% if item.has_svg %} properties="svg"{% endif %}/>
    {%- endfor %}
  </manifest>
  <spine>
    {%- for item in items %}{% if item.title %}
    <itemref idref="{{ item.name }}"/>
    {%- endif %}{% endfor %}
  </spine>
</package>
