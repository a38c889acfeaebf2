<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
<channel>
  <title>Harbour Courier</title>
  <link>https://harbour-courier.example/</link>
  <description>Invented news for the newsift demo</description>
  <item>
    <title>Cracks force closure of Orlen Bridge</title>
    <link>https://harbour-courier.example/1</link>
    <pubDate>Mon, 02 Mar 2026 08:30:00 +0000</pubDate>
    <description><![CDATA[<p>Engineers closed the Orlen Bridge in Tessaly on Monday after inspectors found cracks in two of its steel supports. About 40,000 vehicles cross the bridge each day. Traffic is being diverted through the Northgate tunnel, where drivers faced delays of up to an hour. The city council said repairs would take six weeks. The bridge opened in 1974 and was last inspected in May.</p>]]></description>
  </item>
  <item>
    <title>Rare white otter filmed in the Ilver estuary</title>
    <link>https://harbour-courier.example/2</link>
    <pubDate>Mon, 02 Mar 2026 09:00:00 +0000</pubDate>
    <description><![CDATA[<p>A volunteer counting birds has filmed a white otter in the Ilver estuary, the first recorded there. Biologists believe the animal is a young female. The wildlife trust asked visitors to stay on marked paths.</p>]]></description>
  </item>
  <item>
    <title>Four injured in Dunmarrow warehouse fire</title>
    <link>https://harbour-courier.example/3</link>
    <pubDate>Mon, 02 Mar 2026 09:30:00 +0000</pubDate>
    <description><![CDATA[<p>By Ines Halloran</p><p>A fire at a furniture warehouse in Dunmarrow injured four people on Monday, the fire service said. Sixty firefighters worked through the night to keep the flames from nearby homes. Residents were told to keep their windows shut because of the smoke. The cause is being investigated.</p><p>Sign up for the Courier's morning newsletter.</p>]]></description>
  </item>
  <item>
    <title>Warehouse owner arrested after Dunmarrow fire</title>
    <link>https://harbour-courier.example/4</link>
    <pubDate>Mon, 02 Mar 2026 12:00:00 +0000</pubDate>
    <description><![CDATA[<p>A fire at a furniture warehouse in Dunmarrow injured eleven people on Monday, the fire service said. Sixty firefighters worked through the night to keep the flames from nearby homes. Residents were told to keep their windows shut because of the smoke. Police arrested the owner of the building on suspicion of insurance fraud.</p>]]></description>
  </item>
</channel>
</rss>
