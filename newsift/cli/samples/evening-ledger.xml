<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
<channel>
  <title>The Evening Ledger</title>
  <link>https://evening-ledger.example/</link>
  <description>Invented news for the newsift demo</description>
  <item>
    <title>Orlen Bridge shut after cracks are found</title>
    <link>https://evening-ledger.example/1</link>
    <pubDate>Mon, 02 Mar 2026 08:45:00 +0000</pubDate>
    <description><![CDATA[<p>Tessaly's Orlen Bridge was shut on Monday when inspectors discovered cracks in two steel supports. Repairs will take six weeks, according to the city council. Drivers diverted through the Northgate tunnel were delayed by up to an hour.</p>]]></description>
  </item>
  <item>
    <title>White otter caught on film in Ilver estuary</title>
    <link>https://evening-ledger.example/2</link>
    <pubDate>Mon, 02 Mar 2026 10:00:00 +0000</pubDate>
    <description><![CDATA[]]></description>
  </item>
  <item>
    <title>Orlen Bridge repairs to take six months, council now says</title>
    <link>https://evening-ledger.example/3</link>
    <pubDate>Mon, 02 Mar 2026 12:20:00 +0000</pubDate>
    <description><![CDATA[<p>Engineers closed the Orlen Bridge in Tessaly on Monday after inspectors found cracks in two of its steel supports. About 40,000 vehicles cross the bridge each day. Traffic is being diverted through the Northgate tunnel, where drivers faced delays of up to an hour. The city council said repairs would take six months. The bridge opened in 1974 and was last inspected in May.</p>]]></description>
  </item>
</channel>
</rss>
