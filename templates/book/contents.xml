<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops" lang="{{ site.language }}">
  <head>
    <title>{{ title }}</title>
  </head>
  <body>
    <nav epub:type="toc">
      <h1>Contents</h1>
      <ol>
        {%- for group in contents %}
        <li>
          <a href="{{ group[0].name }}">{{ group[0].title }}</a>
          {%- if group | length > 1 %}
          <ol>
            {%- for item in group[1:] %}
            <li><a href="{{ item.name }}">{{ item.title }}</a></li>
            {%- endfor %}
          </ol>
          {%- endif %}
        </li>
        {%- endfor %}
      </ol>
    </nav>
  </body>
</html>
