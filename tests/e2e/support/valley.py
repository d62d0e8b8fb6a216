"""Two small towns with streets, borders and shops, for errands on the map page."""

from support.streets import Plan

EASTBY = 3000
WEEK = "Mo-Fr 08:00-18:00; Sa 20:00-02:00"


def valley():
    plan = Plan()
    for name, east in (("Westby", 0), ("Eastby", EASTBY)):
        corners = [(east + x, y) for x, y in ((-900, -900), (900, -900), (900, 900), (-900, 900))]
        border = {"boundary": "administrative", "admin_level": "8", "name": name}
        plan.way(*corners, corners[0], **border)
        plan.node((east + 5, 5), place="village", name=name)
        plan.road((east, -800), (east, 0), (east, 800), name=f"{name} Lane")
    plan.road((-800, 0), (0, 0), (EASTBY, 0), (EASTBY + 800, 0), name="Valley Road")
    plan.node((EASTBY, 600), place="square", name="Market Square")
    for spot, name, tags in [
        ((100, 20), "Golden Lion", {"amenity": "restaurant", "opening_hours": "24/7"}),
        ((-400, 20), "Nori", {"amenity": "restaurant", "cuisine": "sushi"}),
        ((EASTBY + 200, 20), "Old Mill", {"amenity": "restaurant"}),
        ((EASTBY + 20, 500), "Maki", {"amenity": "restaurant", "cuisine": "sushi"}),
        ((20, 200), "Bean", {"amenity": "cafe", "wheelchair": "yes", "opening_hours": "24/7"}),
        ((20, -600), "Crumb", {"amenity": "cafe", "opening_hours": "off"}),
        ((EASTBY - 300, 20), "Roast", {"amenity": "cafe"}),
        ((-20, 300), "Fresco", {"shop": "supermarket"}),
        ((EASTBY - 20, -200), "Fresco", {"shop": "supermarket"}),
        ((300, -20), "Hilltop", {"tourism": "hotel"}),
        ((EASTBY + 500, -20), "Riverside", {"tourism": "hotel"}),
        ((-200, -20), "Remedy", {"amenity": "pharmacy", "opening_hours": WEEK}),
        ((40, 40), "Old Oak", {"natural": "tree"}),
    ]:
        plan.node(spot, name=name, **tags)
    for number in (7, 9):
        house = {"addr:street": "Valley Road", "addr:housenumber": str(number)}
        plan.node((100 * number, 15), **house)
    return plan


def near(plan, spot, zoom=15, **more):
    """The page's state for a person who looks at a spot."""
    lat, lon = plan.position(spot)
    return {"dataset": "sample", "lat": lat, "lon": lon, "view": f"{zoom}/{lat}/{lon}"} | more
