<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
<channel>
  <title>Tessaly Wire</title>
  <link>https://tessaly-wire.example/</link>
  <description>Invented news for the newsift demo</description>
  <item>
    <title>Cracks force closure of Orlen Bridge</title>
    <link>https://tessaly-wire.example/1</link>
    <pubDate>Mon, 02 Mar 2026 08:00:00 +0000</pubDate>
    <description><![CDATA[<p>Engineers closed the Orlen Bridge in Tessaly on Monday after inspectors found cracks in two of its steel supports. About 40,000 vehicles cross the bridge each day. Traffic is being diverted through the Northgate tunnel, where drivers faced delays of up to an hour. The city council said repairs would take six weeks. The bridge opened in 1974 and was last inspected in May.</p>]]></description>
  </item>
  <item>
    <title>Four injured in Dunmarrow warehouse fire</title>
    <link>https://tessaly-wire.example/2</link>
    <pubDate>Mon, 02 Mar 2026 08:10:00 +0000</pubDate>
    <description><![CDATA[<p>A fire at a furniture warehouse in Dunmarrow injured four people on Monday, the fire service said. Sixty firefighters worked through the night to keep the flames from nearby homes. Residents were told to keep their windows shut because of the smoke. The cause is being investigated.</p>]]></description>
  </item>
  <item>
    <title>Pellworth Mills quarterly profit rises 12%</title>
    <link>https://tessaly-wire.example/3</link>
    <pubDate>Mon, 02 Mar 2026 08:20:00 +0000</pubDate>
    <description><![CDATA[<p>Pellworth Mills reported a quarterly profit of $38 million on Monday, up 12% from a year earlier. Sales rose to $410 million. The company kept its forecast for the year.</p>]]></description>
  </item>
  <item>
    <title>Eleven injured in Dunmarrow warehouse fire</title>
    <link>https://tessaly-wire.example/4</link>
    <pubDate>Mon, 02 Mar 2026 11:10:00 +0000</pubDate>
    <description><![CDATA[<p>A fire at a furniture warehouse in Dunmarrow injured eleven people on Monday, the fire service said. Sixty firefighters worked through the night to keep the flames from nearby homes. Residents were told to keep their windows shut because of the smoke. The cause is being investigated.</p>]]></description>
  </item>
  <item>
    <title>Castleby Glass quarterly profit rises 12%</title>
    <link>https://tessaly-wire.example/5</link>
    <pubDate>Mon, 02 Mar 2026 11:20:00 +0000</pubDate>
    <description><![CDATA[<p>Castleby Glass reported a quarterly profit of $9 million on Monday, up 12% from a year earlier. Sales rose to $122 million. The company kept its forecast for the year.</p>]]></description>
  </item>
</channel>
</rss>
