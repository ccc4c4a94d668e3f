<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml" lang="{{ site.language }}">
  <head>
    <title>{{ title }}</title>
    <link rel="stylesheet" href="book.css"/>
  </head>
  <body>
    <h1>{{ title }}</h1>
    {%- if question %}
    <p class="question">{{ question }}</p>
    {%- endif %}
    {%- if summary %}
    <p>{{ summary }}</p>
    {%- endif %}
    {%- if html %}
    {{ html | safe }}
    {%- endif %}
    {%- if lessons %}
  <ol>
    {%- for lesson in lessons %}
    <li><a href="{{ lesson.address }}">{{ lesson.title }}</a></li>
    {%- endfor %}
  </ol>
  {%- endif %}
  {%- for part in parts or [] %}
    <section id="{{ part.id }}">
      <h2>{{ part.heading }}</h2>
      {%- if part.script_html %}
      <pre>{{ part.script_html | safe }}</pre>
      {%- endif %}
      {{ part.prose_html | safe }}
      {%- if part.list %}
      <ul class="cast">
        {%- for entry in part.list %}
        <li><b>{{ entry[0] }}</b>: {{ entry[1] }}</li>
        {%- endfor %}
      </ul>
      {%- endif %}
      {{ part.picture_html | safe }}
      {%- for sentence in part.sentences %}
      <p class="aside">{{ sentence }}</p>
      {%- endfor %}
    </section>
    {%- endfor %}
    {%- if reading %}
    <h2>Further reading</h2>
    <ul>
      {%- for item in reading %}
      <li><a href="{{ item.url }}">{{ item.title }}</a></li>
      {%- endfor %}
    </ul>
    {%- endif %}
  </body>
</html>
