openapi: 3.0.3
info:
  title: Waypost
  description: What is near here, from an OpenStreetMap extract. An unknown parameter is a 400.
  version: 0.3.0
  license: {name: MIT}
security: [{}, {token: []}, {access_token: []}]
paths:
  /near:
    get:
      summary: The nearest places, by the distance to their shapes, then by area at 0 m, then by kind and id
      parameters:
        - {name: lat, in: query, required: true, schema: {$ref: "#/components/schemas/Latitude"}}
        - {name: lon, in: query, required: true, schema: {$ref: "#/components/schemas/Longitude"}}
        - $ref: "#/components/parameters/radius"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/next"
        - $ref: "#/components/parameters/geometry"
        - $ref: "#/components/parameters/fields"
        - $ref: "#/components/parameters/lang"
        - $ref: "#/components/parameters/dataset"
        - $ref: "#/components/parameters/engine"
        - $ref: "#/components/parameters/tag"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/bbox"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/within"
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/layer"
        - $ref: "#/components/parameters/open_at"
        - $ref: "#/components/parameters/hours_at"
        - $ref: "#/components/parameters/tz"
        - $ref: "#/components/parameters/holiday"
        - $ref: "#/components/parameters/travel"
        - $ref: "#/components/parameters/minutes"
        - $ref: "#/components/parameters/network"
        - $ref: "#/components/parameters/f"
      responses:
        "200":
          description: One page of places
          content:
            application/geo+json: {schema: {$ref: "#/components/schemas/Places"}}
            text/csv: &csv {schema: {type: string}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      summary: The nearest places for each point of a file, in its order
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 1}}
        - {name: key, in: query, description: The column that gives `from`, schema: {type: string}}
        - {name: lat, in: query, description: As for an import, schema: {type: string}}
        - {name: lon, in: query, description: As for an import, schema: {type: string}}
        - {name: position, in: query, description: As for an import, schema: {type: string}}
        - {name: encoding, in: query, description: As for an import, schema: {type: string}}
        - {name: delimiter, in: query, description: As for an import, schema: {type: string}}
        - {name: quote, in: query, description: As for an import, schema: {type: string}}
        - {name: source_layer, in: query, description: As for an import, schema: {type: string}}
        - $ref: "#/components/parameters/dataset"
        - $ref: "#/components/parameters/radius"
        - $ref: "#/components/parameters/geometry"
        - $ref: "#/components/parameters/fields"
        - $ref: "#/components/parameters/lang"
        - $ref: "#/components/parameters/f"
        - $ref: "#/components/parameters/tag"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/bbox"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/within"
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/layer"
        - $ref: "#/components/parameters/open_at"
        - $ref: "#/components/parameters/hours_at"
        - $ref: "#/components/parameters/tz"
        - $ref: "#/components/parameters/holiday"
        - $ref: "#/components/parameters/travel"
        - $ref: "#/components/parameters/minutes"
        - $ref: "#/components/parameters/network"
      requestBody: &rows
        required: true
        content:
          text/csv: *csv
          application/geo+json: {schema: {type: object}}
          application/octet-stream: {schema: {type: string, format: binary, description: An XLSX or ODS workbook}}
      responses:
        "200":
          description: A point with no place, and a bad row, each give a feature with no geometry
          content:
            text/csv: *csv
            application/geo+json:
              schema:
                type: object
                required: [type, dataset, version, features]
                properties:
                  features:
                    type: array
                    items:
                      type: object
                      required: [type, geometry, properties]
                      properties:
                        properties:
                          type: object
                          required: [from, name, distance_m]
                          properties:
                            from: {oneOf: [{type: string}, {type: integer}], description: The point's key or number}
                            error: {type: string, description: Why the row has no position}
        default: {$ref: "#/components/responses/Problem"}
  /along:
    parameters:
      - {name: radius, in: query, required: true, description: At most 100km, schema: {type: string}}
      - $ref: "#/components/parameters/dataset"
      - $ref: "#/components/parameters/engine"
      - $ref: "#/components/parameters/limit"
      - $ref: "#/components/parameters/next"
      - $ref: "#/components/parameters/geometry"
      - $ref: "#/components/parameters/fields"
      - $ref: "#/components/parameters/lang"
      - $ref: "#/components/parameters/f"
      - $ref: "#/components/parameters/tag"
      - $ref: "#/components/parameters/q"
      - $ref: "#/components/parameters/bbox"
      - $ref: "#/components/parameters/where"
      - $ref: "#/components/parameters/within"
      - $ref: "#/components/parameters/category"
      - $ref: "#/components/parameters/layer"
      - $ref: "#/components/parameters/open_at"
      - $ref: "#/components/parameters/hours_at"
      - $ref: "#/components/parameters/tz"
      - $ref: "#/components/parameters/holiday"
    get:
      summary: The places beside an encoded route, in the order of the journey
      parameters:
        - {name: polyline, in: query, required: true, schema: {type: string}}
        - {name: precision, in: query, description: The polyline's decimals, schema: {type: integer, default: 5}}
      responses: &along
        "200":
          description: One page of places, with `along_m`
          content:
            text/csv: *csv
            application/geo+json: {schema: {$ref: "#/components/schemas/Places"}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      summary: The same for a GeoJSON LineString, or a Feature of one. Send it again to the `next` link.
      requestBody:
        required: true
        content:
          application/geo+json: {schema: {type: object}}
      responses: *along
  /count:
    get:
      summary: The exact number of places in the dataset, a box or a circle
      parameters:
        - {name: by, in: query, description: "A tag's key, regions:NAME, boundaries:LEVEL or categories:GROUP", schema: {type: string}}
        - {name: lat, in: query, schema: {$ref: "#/components/schemas/Latitude"}}
        - {name: lon, in: query, schema: {$ref: "#/components/schemas/Longitude"}}
        - $ref: "#/components/parameters/radius"
        - $ref: "#/components/parameters/dataset"
        - $ref: "#/components/parameters/engine"
        - $ref: "#/components/parameters/tag"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/bbox"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/within"
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/layer"
        - $ref: "#/components/parameters/open_at"
        - $ref: "#/components/parameters/hours_at"
        - $ref: "#/components/parameters/tz"
        - $ref: "#/components/parameters/holiday"
        - $ref: "#/components/parameters/travel"
        - $ref: "#/components/parameters/minutes"
        - $ref: "#/components/parameters/network"
        - $ref: "#/components/parameters/f"
      responses:
        "200":
          description: The count
          content:
            application/json: {schema: {$ref: "#/components/schemas/Count"}}
            text/csv: *csv
        default: {$ref: "#/components/responses/Problem"}
    post:
      summary: The count around each point of a file, in its order
      parameters:
        - {name: radius, in: query, description: "Metres, or a number with m, km or mi. Give this, or travel and minutes.", schema: {type: string}}
        - {name: lat, in: query, description: "As for an import", schema: {type: string}}
        - {name: lon, in: query, description: "As for an import", schema: {type: string}}
        - {name: position, in: query, description: "As for an import", schema: {type: string}}
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/tag"
        - $ref: "#/components/parameters/bbox"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/within"
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/layer"
        - $ref: "#/components/parameters/open_at"
        - $ref: "#/components/parameters/hours_at"
        - $ref: "#/components/parameters/tz"
        - $ref: "#/components/parameters/holiday"
        - $ref: "#/components/parameters/travel"
        - $ref: "#/components/parameters/minutes"
        - $ref: "#/components/parameters/network"
        - {name: key, in: query, description: "The column that gives `from`", schema: {type: string}}
        - {name: encoding, in: query, description: "As for an import", schema: {type: string}}
        - {name: delimiter, in: query, description: "As for an import", schema: {type: string}}
        - {name: quote, in: query, description: "As for an import", schema: {type: string}}
        - {name: source_layer, in: query, description: "As for an import", schema: {type: string}}
        - $ref: "#/components/parameters/dataset"
        - $ref: "#/components/parameters/f"
      requestBody: *rows
      responses:
        "200":
          description: Each row with its own columns and `count`, or `error`
          content:
            text/csv: *csv
            application/geo+json:
              schema:
                type: object
                required: [type, dataset, version, features]
                properties:
                  features:
                    type: array
                    items:
                      type: object
                      required: [type, geometry, properties]
                      properties: {properties: {type: object, required: [from, count]}}
        default: {$ref: "#/components/responses/Problem"}
  /search:
    get:
      summary: What a person means by a name, an address or a kind of place, the best first
      parameters:
        - {name: q, in: query, description: Give this or the parts of an address, schema: {type: string, maxLength: 200}}
        - {name: housenumber, in: query, schema: {type: string}}
        - {name: street, in: query, schema: {type: string}}
        - {name: city, in: query, schema: {type: string}}
        - {name: postcode, in: query, schema: {type: string}}
        - {name: state, in: query, schema: {type: string}}
        - {name: country, in: query, schema: {type: string}}
        - {name: lat, in: query, schema: {$ref: "#/components/schemas/Latitude"}}
        - {name: lon, in: query, schema: {$ref: "#/components/schemas/Longitude"}}
        - $ref: "#/components/parameters/radius"
        - $ref: "#/components/parameters/f"
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 50, default: 10}}
        - $ref: "#/components/parameters/lang"
        - $ref: "#/components/parameters/dataset"
        - $ref: "#/components/parameters/geometry"
        - $ref: "#/components/parameters/fields"
        - $ref: "#/components/parameters/tag"
        - $ref: "#/components/parameters/bbox"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/within"
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/layer"
        - $ref: "#/components/parameters/open_at"
        - $ref: "#/components/parameters/hours_at"
        - $ref: "#/components/parameters/tz"
        - $ref: "#/components/parameters/holiday"
        - $ref: "#/components/parameters/travel"
        - $ref: "#/components/parameters/minutes"
        - $ref: "#/components/parameters/network"
      responses:
        "200":
          description: Features with `label`, `address`, `layer` and `match`
          content:
            text/csv: *csv
            application/geo+json:
              schema:
                type: object
                required: [type, dataset, version, engine, attribution, understood, features]
                properties:
                  type: {type: string, enum: [FeatureCollection]}
                  dataset: {type: string}
                  version: {type: string}
                  engine: {type: string}
                  attribution: {type: string, nullable: true}
                  features: {type: array, items: {$ref: "#/components/schemas/Place"}}
                  understood:
                    type: object
                    properties:
                      category: {type: string, description: As the parameter of that name takes it}
                      filter: {type: string, description: The query string that gives all the matches of that kind on /near}
                      address: {type: object, description: The words that were taken for each part, additionalProperties: {type: string}}
                      what: {type: string, description: "The text without its words for where, when and how. A time that goes with a name is not taken out"}
                      here: {type: string, description: Words such as "near me"}
                      radius: {type: number, description: In metres}
                      travel: {type: string}
                      minutes: {type: number}
                      ignored: {type: array, items: {type: string}}
                      near: &anchor
                        type: object
                        required: [id, name, layer, lat, lon]
                        properties:
                          id: {type: string}
                          name: {type: string, nullable: true}
                          layer: {type: string}
                          lat: {type: number}
                          lon: {type: number}
                      in: *anchor
        default: {$ref: "#/components/responses/Problem"}
    post:
      summary: The position of each address of a file, in its order
      parameters:
        - {name: address, in: query, description: "The columns to join, with commas between them", schema: {type: string}}
        - {name: lat, in: query, description: "With `travel`, where each journey starts", schema: {$ref: "#/components/schemas/Latitude"}}
        - {name: lon, in: query, schema: {$ref: "#/components/schemas/Longitude"}}
        - {name: min_confidence, in: query, description: "A row under it gets no position", schema: {type: number, minimum: 0, maximum: 1, default: 0.8}}
        - $ref: "#/components/parameters/lang"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/tag"
        - $ref: "#/components/parameters/bbox"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/within"
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/layer"
        - $ref: "#/components/parameters/open_at"
        - $ref: "#/components/parameters/hours_at"
        - $ref: "#/components/parameters/tz"
        - $ref: "#/components/parameters/holiday"
        - $ref: "#/components/parameters/travel"
        - $ref: "#/components/parameters/minutes"
        - $ref: "#/components/parameters/network"
        - {name: key, in: query, description: "The column that gives `from`", schema: {type: string}}
        - {name: encoding, in: query, description: "As for an import", schema: {type: string}}
        - {name: delimiter, in: query, description: "As for an import", schema: {type: string}}
        - {name: quote, in: query, description: "As for an import", schema: {type: string}}
        - {name: source_layer, in: query, description: "As for an import", schema: {type: string}}
        - $ref: "#/components/parameters/dataset"
        - $ref: "#/components/parameters/f"
      requestBody: *rows
      responses:
        "200":
          description: Each row with its own columns, and its position, label, address and match, or `error`
          content:
            text/csv: *csv
            application/geo+json:
              schema:
                type: object
                required: [type, dataset, version, features]
                properties:
                  features:
                    type: array
                    items:
                      type: object
                      required: [type, geometry, properties]
                      properties: {properties: {type: object, required: [from, label]}}
        default: {$ref: "#/components/responses/Problem"}
  /photon/{name}/api:
    get:
      summary: A search in the parameters and the reply of Photon. Other parameters are ignored.
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: q, in: query, description: It may be left out beside `include`, schema: {type: string}}
        - {name: lat, in: query, schema: {$ref: "#/components/schemas/Latitude"}}
        - {name: lon, in: query, schema: {$ref: "#/components/schemas/Longitude"}}
        - $ref: "#/components/parameters/bbox"
        - {name: limit, in: query, description: More than 50 is taken as 50, schema: {type: integer, minimum: 1}}
        - $ref: "#/components/parameters/lang"
        - {name: osm_tag, in: query, schema: {type: array, items: {type: string}}}
        - {name: layer, in: query, schema: {type: array, items: {type: string}}}
        - {name: countrycode, in: query, schema: {type: array, items: {type: string}}}
        - {name: include, in: query, description: "Categories such as osm.amenity.pharmacy", schema: {type: array, items: {type: string}}}
        - {name: exclude, in: query, schema: {type: array, items: {type: string}}}
      responses: &photon
        "200":
          description: A FeatureCollection with Photon's properties
          content:
            application/json:
              schema:
                type: object
                required: [type, features]
                properties: {type: {type: string}, features: {type: array, items: {type: object}}}
        default: {$ref: "#/components/responses/Problem"}
  /photon/{name}/reverse:
    get:
      summary: Reverse geocoding in the same form
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: lat, in: query, required: true, schema: {$ref: "#/components/schemas/Latitude"}}
        - {name: lon, in: query, required: true, schema: {$ref: "#/components/schemas/Longitude"}}
        - {name: radius, in: query, description: Kilometres, schema: {type: number, default: 1, maximum: 5000}}
        - {name: limit, in: query, description: More than 50 is taken as 50, schema: {type: integer, minimum: 1}}
        - $ref: "#/components/parameters/lang"
        - {name: osm_tag, in: query, schema: {type: array, items: {type: string}}}
        - {name: layer, in: query, schema: {type: array, items: {type: string}}}
        - {name: countrycode, in: query, schema: {type: array, items: {type: string}}}
        - {name: include, in: query, description: "Categories such as osm.amenity.pharmacy", schema: {type: array, items: {type: string}}}
        - {name: exclude, in: query, schema: {type: array, items: {type: string}}}
      responses: *photon
  /photon/{name}/structured:
    get:
      summary: A search by the parts of an address, in the same form
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: housenumber, in: query, schema: {type: string}}
        - {name: street, in: query, schema: {type: string}}
        - {name: district, in: query, schema: {type: string}}
        - {name: city, in: query, schema: {type: string}}
        - {name: county, in: query, schema: {type: string}}
        - {name: state, in: query, schema: {type: string}}
        - {name: postcode, in: query, schema: {type: string}}
        - {name: lat, in: query, schema: {$ref: "#/components/schemas/Latitude"}}
        - {name: lon, in: query, schema: {$ref: "#/components/schemas/Longitude"}}
        - {name: limit, in: query, description: "More than 50 is taken as 50", schema: {type: integer, minimum: 1}}
        - $ref: "#/components/parameters/bbox"
        - $ref: "#/components/parameters/lang"
        - {name: osm_tag, in: query, schema: {type: array, items: {type: string}}}
        - {name: layer, in: query, schema: {type: array, items: {type: string}}}
        - {name: countrycode, in: query, schema: {type: array, items: {type: string}}}
        - {name: include, in: query, description: "Categories such as osm.amenity.pharmacy", schema: {type: array, items: {type: string}}}
        - {name: exclude, in: query, schema: {type: array, items: {type: string}}}
      responses: *photon
  /photon/{name}/status:
    get:
      summary: Whether the datasets can be searched
      parameters:
        - $ref: "#/components/parameters/name"
      responses:
        "200":
          description: Its status is Ok
          content: {application/json: {schema: {type: object, required: [status]}}}
        default: {$ref: "#/components/responses/Problem"}
  /nominatim/{name}/search:
    get:
      summary: A search in the parameters and the replies of Nominatim. Other parameters are ignored, and each of these paths may end in .php.
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: q, in: query, schema: {type: string}}
        - {name: amenity, in: query, schema: {type: string}}
        - {name: street, in: query, schema: {type: string}}
        - {name: city, in: query, schema: {type: string}}
        - {name: county, in: query, schema: {type: string}}
        - {name: state, in: query, schema: {type: string}}
        - {name: postalcode, in: query, schema: {type: string}}
        - {name: country, in: query, schema: {type: string}}
        - {name: viewbox, in: query, schema: {type: string}}
        - {name: countrycodes, in: query, schema: {type: string}}
        - {name: layer, in: query, schema: {type: string}}
        - {name: featureType, in: query, schema: {type: string}}
        - {name: exclude_place_ids, in: query, schema: {type: string}}
        - {name: bounded, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: limit, in: query, description: "More than 50 is taken as 50", schema: {type: integer, minimum: 1}}
        - {name: format, in: query, schema: {type: string, enum: [json, jsonv2, geojson, geocodejson, xml]}}
        - {name: addressdetails, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: extratags, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: namedetails, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: polygon_geojson, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: polygon_text, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: accept-language, in: query, schema: {type: string}}
      responses: &nominatim
        "200":
          description: The places, in the format that was asked for
          content: {application/json: {schema: {}}, text/xml: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
  /nominatim/{name}/reverse:
    get:
      summary: Reverse geocoding in the same form
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: lat, in: query, required: true, schema: {$ref: "#/components/schemas/Latitude"}}
        - {name: lon, in: query, required: true, schema: {$ref: "#/components/schemas/Longitude"}}
        - {name: zoom, in: query, schema: {type: integer, default: 18}}
        - {name: layer, in: query, schema: {type: string}}
        - {name: format, in: query, schema: {type: string, enum: [json, jsonv2, geojson, geocodejson, xml]}}
        - {name: addressdetails, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: extratags, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: namedetails, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: polygon_geojson, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: polygon_text, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: accept-language, in: query, schema: {type: string}}
      responses: *nominatim
  /nominatim/{name}/lookup:
    get:
      summary: Places by their OSM ids, in the same form
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: osm_ids, in: query, description: "Up to 50, such as N1,W2,R3", schema: {type: string}}
        - {name: format, in: query, schema: {type: string, enum: [json, jsonv2, geojson, geocodejson, xml]}}
        - {name: addressdetails, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: extratags, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: namedetails, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: polygon_geojson, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: polygon_text, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: accept-language, in: query, schema: {type: string}}
      responses: *nominatim
  /nominatim/{name}/status:
    get:
      summary: Whether the datasets can be searched
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: format, in: query, schema: {type: string, enum: [text, json]}}
      responses:
        "200":
          description: OK
          content: {text/plain: {schema: {type: string}}, application/json: {schema: {type: object, required: [status, message]}}}
        default: {$ref: "#/components/responses/Problem"}
  /reverse:
    get:
      summary: The nearest address within 50 m, or else street within 1 km, or else the smallest boundary
      parameters:
        - {name: lat, in: query, required: true, schema: {$ref: "#/components/schemas/Latitude"}}
        - {name: lon, in: query, required: true, schema: {$ref: "#/components/schemas/Longitude"}}
        - $ref: "#/components/parameters/dataset"
        - $ref: "#/components/parameters/geometry"
        - $ref: "#/components/parameters/fields"
        - $ref: "#/components/parameters/lang"
      responses:
        "200":
          description: One feature or none, with `label` and `address`
          content:
            application/geo+json:
              schema:
                type: object
                required: [type, dataset, version, engine, attribution, boundaries, features]
                properties:
                  type: {type: string, enum: [FeatureCollection]}
                  dataset: {type: string}
                  version: {type: string}
                  engine: {type: string}
                  attribution: {type: string, nullable: true}
                  features: {type: array, maxItems: 1, items: {$ref: "#/components/schemas/Place"}}
                  boundaries:
                    type: array
                    description: Those around the point, the smallest first
                    items:
                      type: object
                      required: [id, name, admin_level]
                      properties:
                        id: {type: string}
                        name: {type: string, nullable: true}
                        admin_level: {type: integer, nullable: true}
        default: {$ref: "#/components/responses/Problem"}
    post:
      summary: The address of each point of a file, in its order
      parameters:
        - {name: min_confidence, in: query, description: "A row under it gets no position", schema: {type: number, minimum: 0, maximum: 1, default: 0.8}}
        - {name: lat, in: query, description: "As for an import", schema: {type: string}}
        - {name: lon, in: query, description: "As for an import", schema: {type: string}}
        - {name: position, in: query, description: "As for an import", schema: {type: string}}
        - $ref: "#/components/parameters/lang"
        - {name: key, in: query, description: "The column that gives `from`", schema: {type: string}}
        - {name: encoding, in: query, description: "As for an import", schema: {type: string}}
        - {name: delimiter, in: query, description: "As for an import", schema: {type: string}}
        - {name: quote, in: query, description: "As for an import", schema: {type: string}}
        - {name: source_layer, in: query, description: "As for an import", schema: {type: string}}
        - $ref: "#/components/parameters/dataset"
        - $ref: "#/components/parameters/f"
      requestBody: *rows
      responses:
        "200":
          description: Each row with its own columns, and its position, label, address and match, or `error`
          content:
            text/csv: *csv
            application/geo+json:
              schema:
                type: object
                required: [type, dataset, version, features]
                properties:
                  features:
                    type: array
                    items:
                      type: object
                      required: [type, geometry, properties]
                      properties: {properties: {type: object, required: [from, label]}}
        default: {$ref: "#/components/responses/Problem"}
  /route:
    get:
      summary: The quickest way from one point or place to another, on foot by default. A 404 if there is none in time.
      parameters:
        - {name: from, in: query, required: true, description: "LAT,LON or a place's id", schema: {type: string}}
        - {name: to, in: query, required: true, description: "LAT,LON or a place's id", schema: {type: string}}
        - $ref: "#/components/parameters/dataset"
        - $ref: "#/components/parameters/travel"
        - $ref: "#/components/parameters/minutes"
        - $ref: "#/components/parameters/network"
      responses:
        "200":
          description: A Feature with the line
          content:
            application/geo+json:
              schema:
                type: object
                required: [type, dataset, version, network, geometry, properties]
                properties:
                  properties:
                    type: object
                    required: [travel, travel_s, travel_m, steps]
                    properties:
                      travel_s: {type: number}
                      travel_m: {type: number}
                      steps:
                        type: array
                        items:
                          type: object
                          required: [name, turn, travel_m]
                          properties:
                            name: {type: string, nullable: true}
                            turn:
                              type: string
                              enum: [depart, straight, slight_left, left, sharp_left, slight_right, right, sharp_right, u_turn, roundabout, ferry, arrive]
                            travel_m: {type: number}
        default: {$ref: "#/components/responses/Problem"}
  /isochrone:
    get:
      summary: The area that can be reached from a point, on foot by default. A 404 if no road is near.
      parameters:
        - {name: lat, in: query, required: true, schema: {$ref: "#/components/schemas/Latitude"}}
        - {name: lon, in: query, required: true, schema: {$ref: "#/components/schemas/Longitude"}}
        - $ref: "#/components/parameters/dataset"
        - $ref: "#/components/parameters/travel"
        - $ref: "#/components/parameters/minutes"
        - $ref: "#/components/parameters/network"
      responses:
        "200":
          description: A Feature with a Polygon or a MultiPolygon
          content:
            application/geo+json:
              schema:
                type: object
                required: [type, dataset, version, network, geometry, properties]
                properties:
                  properties: {type: object, required: [travel, minutes, area_m2]}
        default: {$ref: "#/components/responses/Problem"}
  /categories:
    get:
      summary: The categories that a dataset's places have, and the groups of those
      parameters:
        - $ref: "#/components/parameters/dataset"
        - $ref: "#/components/parameters/lang"
        - $ref: "#/components/parameters/f"
      responses:
        "200":
          description: The commonest first
          content:
            text/csv: *csv
            application/json:
              schema:
                type: object
                required: [dataset, version, groups, categories]
                properties:
                  dataset: {type: string}
                  version: {type: string}
                  groups: {type: array, items: {$ref: "#/components/schemas/Category"}}
                  categories: {type: array, items: {$ref: "#/components/schemas/Category"}}
        default: {$ref: "#/components/responses/Problem"}
  /datasets:
    get:
      summary: Every published dataset
      parameters: [{$ref: "#/components/parameters/f"}]
      responses:
        "200":
          description: By name
          content:
            text/csv: *csv
            application/json:
              schema:
                type: object
                required: [datasets]
                properties:
                  datasets: {type: array, items: {$ref: "#/components/schemas/Dataset"}}
                  restricted: {type: boolean, description: Whether the caller may read less than everything}
                  engines: {type: array, items: {type: string}, description: The default first}
                  problems: {type: array, items: {type: string}, description: "Why the store or a dataset cannot be read, and which kept versions are damaged"}
        default: {$ref: "#/components/responses/Problem"}
  /datasets/{name}:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      summary: One dataset
      responses:
        "200":
          description: Its published version
          content:
            application/json: {schema: {$ref: "#/components/schemas/Dataset"}}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      summary: Say whether the dataset can be read without a token
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [public], properties: {public: {type: boolean}}, additionalProperties: false}
      responses:
        "200":
          description: The dataset
          content:
            application/json: {schema: {$ref: "#/components/schemas/Dataset"}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      summary: Remove a dataset and all its versions
      responses:
        "204": {description: Removed}
        default: {$ref: "#/components/responses/Problem"}
  /datasets/{name}/download:
    get:
      summary: Every matching place, as one file
      parameters:
        - {name: f, in: query, schema: {type: string, enum: [geojson, geojsonseq, csv, parquet, gpkg], default: geojson}}
        - {name: lat, in: query, schema: {$ref: "#/components/schemas/Latitude"}}
        - {name: lon, in: query, schema: {$ref: "#/components/schemas/Longitude"}}
        - $ref: "#/components/parameters/collection"
        - $ref: "#/components/parameters/radius"
        - $ref: "#/components/parameters/geometry"
        - $ref: "#/components/parameters/fields"
        - $ref: "#/components/parameters/lang"
        - $ref: "#/components/parameters/tag"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/bbox"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/within"
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/layer"
        - $ref: "#/components/parameters/open_at"
        - $ref: "#/components/parameters/hours_at"
        - $ref: "#/components/parameters/tz"
        - $ref: "#/components/parameters/holiday"
      responses:
        "200":
          description: The places, in stored order
          content:
            text/csv: *csv
            application/geo+json: {schema: {type: object, required: [type, features]}}
            application/geo+json-seq: {schema: {type: string}}
            application/vnd.apache.parquet: {schema: {type: string, format: binary}}
            application/geopackage+sqlite3: {schema: {type: string, format: binary}}
        default: {$ref: "#/components/responses/Problem"}
  /datasets/{name}/versions:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      summary: The versions that are kept for a rollback, and their latest hundred changes
      parameters: [{$ref: "#/components/parameters/f"}]
      responses:
        "200":
          description: Newest first, and then any that were copied into the store
          content:
            text/csv: *csv
            application/json:
              schema:
                type: object
                required: [versions]
                properties:
                  versions: {type: array, items: {$ref: "#/components/schemas/Version"}}
        "404": {description: There is no such dataset, content: &problem {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /datasets/{name}/rollback:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      summary: Publish a kept version or one of its changes again. Nothing is removed.
      requestBody:
        description: "`version` is `ID` or `ID.N`. Without it, the last change or import is undone."
        content:
          application/json:
            schema: {type: object, additionalProperties: false, properties: {version: {type: string}}}
      responses:
        "200":
          description: The dataset, once that version is served
          content:
            application/json: {schema: {$ref: "#/components/schemas/Dataset"}}
        "404": {description: There is no such dataset or version, content: *problem}
        "409": {description: "There is no earlier version, the version is damaged, or a job is writing the dataset", content: *problem}
        default: {$ref: "#/components/responses/Problem"}
  /datasets/{name}/checkpoint:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      summary: Write the pending changes into a whole version now
      responses:
        "202":
          description: The job. It also ends as `done` if another checkpoint was running, or none was needed.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Job"}}
        "404": {description: There is no such dataset, content: *problem}
        default: {$ref: "#/components/responses/Problem"}
  /datasets/{name}/feed:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      summary: What keeps the dataset fresh, and how its last run went
      responses: &feed
        "200":
          description: The feed. A URL is shown without its login and query.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Feed"}}
        default: {$ref: "#/components/responses/Problem"}
    put:
      summary: Give the dataset a feed, in place of any other. Its first run is due at once.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Feed"}}
      responses: *feed
    delete:
      summary: Remove the feed
      responses:
        "204": {description: Removed}
        default: {$ref: "#/components/responses/Problem"}
  /datasets/{name}/exports:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      summary: Write a dataset's places to a table in Hive, PostgreSQL or HBase
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Export"}}
      responses:
        "202":
          description: Accepted, and in the journal
          headers:
            Location: {schema: {type: string}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Job"}}
        default: {$ref: "#/components/responses/Problem"}
  /jobs:
    get:
      summary: The newest 1000 jobs
      parameters: [{$ref: "#/components/parameters/f"}]
      responses:
        "200":
          description: Newest first
          content:
            text/csv: *csv
            application/json:
              schema:
                type: object
                required: [jobs]
                properties:
                  jobs: {type: array, items: {$ref: "#/components/schemas/Job"}}
        default: {$ref: "#/components/responses/Problem"}
    post: &submit
      summary: Import a file, as a new dataset or a new version of one
      parameters:
        - name: dataset
          in: query
          description: >-
            By default made from the file's name, and then it replaces only a dataset that came from a file of the same
            name. With neither it is `places`, which is then never replaced.
          schema: {$ref: "#/components/schemas/Name"}
        - {name: objects, in: query, schema: {type: string, enum: [all, pois, nodes], default: all}}
        - name: keep
          in: query
          description: KEY or KEY=VALUE, of more ways and relations to make places of. It may be repeated.
          schema: {type: array, items: {type: string}}
        - $ref: "#/components/parameters/tz"
        - name: force
          in: query
          description: Without it, a job fails if it would leave the dataset with fewer than half its places, or if its diff is older than the extract.
          schema: {type: boolean, default: false}
        - {name: reset, in: query, description: A replacement inherits none of the dataset's options, schema: {type: boolean, default: false}}
        - &public {name: public, in: query, description: "Whether it can be read without a token. By default it stays as it was set, or else only OSM data can.", schema: {type: boolean}}
        - {name: lat, in: query, description: A table's latitude column, schema: {type: string}}
        - {name: lon, in: query, description: A table's longitude column, schema: {type: string}}
        - {name: roads, in: query, description: "Stores an extract's roads too, for `travel`", schema: {type: boolean, default: false}}
        - {name: updatable, in: query, description: "Keeps an extract, so that diffs can be applied", schema: {type: boolean, default: false}}
        - {name: mode, in: query, description: "add merges an extract, or rows by their key", schema: {type: string, enum: [add, replace], default: replace}}
        - $ref: "#/components/parameters/bbox"
        - {name: position, in: query, description: "A table's one column of WKT, or of both coordinates", schema: {type: string}}
        - {name: name, in: query, description: The column that names a row, schema: {type: string}}
        - {name: key, in: query, description: The column that identifies a row, schema: {type: string}}
        - {name: geocode, in: query, description: "The datasets that place a row by its address", schema: {type: string}}
        - {name: address, in: query, description: "The columns of that address, with commas between them", schema: {type: string}}
        - &crs {name: crs, in: query, description: "Of projected coordinates, such as EPSG:3067", schema: {type: string}}
        - &source_layer {name: source_layer, in: query, description: The layer or sheet to read, schema: {type: string}}
        - {name: checkpoint, in: query, description: "With false, an update is appended to the log, and makes no whole version", schema: {type: boolean, default: true}}
        - {name: dry_run, in: query, description: "Stores nothing, and gives the job a `preview`", schema: {type: boolean, default: false}}
        - {name: encoding, in: query, description: "A table's, unless it is UTF-8", schema: {type: string}}
        - {name: delimiter, in: query, description: "One character, or tab", schema: {type: string}}
        - {name: quote, in: query, schema: {type: string, enum: [none]}}
      requestBody:
        required: true
        content:
          application/octet-stream: {schema: {type: string, format: binary}}
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: {type: string, format: binary}
              additionalProperties: {type: string, description: Any of the query parameters}
          application/json:
            schema:
              type: object
              oneOf: [{required: [path]}, {required: [url]}, {required: [from, table]}]
              properties:
                path: {type: string, description: "A file or a folder under --import-root, --hdfs-import-root or --s3-import-root"}
                from: {type: string, enum: [postgresql, hive, hdfs, s3]}
                table: {type: string, description: NAME or SCHEMA.NAME of a table or a view}
                where: {type: string, description: "The rows to keep, in the filter language"}
                keep: {oneOf: [{type: string}, {type: array, items: {type: string}}]}
                force: &switch {oneOf: [{type: boolean}, {type: string, enum: ["true", "false"]}], description: As the query parameter}
                dry_run: *switch
                checkpoint: *switch
                upload: {type: string, description: The id from PUT /uploads}
                roads: *switch
                updatable: *switch
                reset: *switch
                public: *switch
                bbox: {oneOf: [{type: string}, {type: array, items: {type: number}}]}
                url: {type: string, description: A file under a --fetch-from prefix}
                since: {type: string, description: "With mode=add, a column that rises when a row changes"}
                overlap: {oneOf: [{type: string}, {type: integer}], description: "How far before the mark to begin, such as 5m"}
              additionalProperties: {type: string, description: Any of the query parameters}
      responses:
        "202":
          description: Accepted, and in the journal
          headers:
            Location: {schema: {type: string}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Job"}}
        "409": {description: "No `dataset` was given, and the name that it would get belongs to another file's dataset", content: *problem}
        default: {$ref: "#/components/responses/Problem"}
    put: *submit
  /uploads/{file}:
    parameters:
      - {name: file, in: path, required: true, description: "The file's name, or to remove it the upload's id", schema: {type: string}}
    put:
      summary: Keeps a file for an hour, so that several jobs can name it as their `upload`
      requestBody:
        required: true
        content:
          application/octet-stream: {schema: {type: string, format: binary}}
      responses:
        "201":
          description: The upload
          content:
            application/json: {schema: {type: object, required: [id], properties: {id: {type: string}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      summary: Removes an upload sooner
      responses:
        "204": {description: It is gone}
        default: {$ref: "#/components/responses/Problem"}
  /jobs/{id}:
    parameters:
      - name: id
        in: path
        required: true
        description: A job's id. For an upload, the file's name, as `curl -T FILE URL/jobs/` sends it.
        schema: {type: string}
    get:
      summary: One job
      parameters:
        - name: wait
          in: query
          description: Seconds to wait for the job to end
          schema: {type: number, minimum: 0, maximum: 3600}
      responses: &job
        "200":
          description: The job
          content:
            application/json: {schema: {$ref: "#/components/schemas/Job"}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      summary: Cancel a job
      responses: *job
    post: *submit
    put: *submit
  /jobs/{id}/bad_rows:
    get:
      summary: The rows that an import left out, with their own columns and `reason`
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: Up to 100,000 rows and 16 MiB, in the order of the file
          content: {text/csv: *csv}
        default: {$ref: "#/components/responses/Problem"}
  /regions:
    get:
      summary: The names of the sets of regions
      parameters: [{$ref: "#/components/parameters/f"}]
      responses:
        "200":
          description: In order
          content:
            text/csv: *csv
            application/json:
              schema: {type: object, required: [regions], properties: {regions: {type: array, items: {type: string}}}}
        default: {$ref: "#/components/responses/Problem"}
  /regions/{name}:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      summary: A set of regions
      responses:
        "200":
          description: MultiPolygons, each with the property `label`
          content:
            application/geo+json: {schema: {type: object, required: [type, features]}}
        default: {$ref: "#/components/responses/Problem"}
    put:
      summary: Store a set of regions, replacing any of that name
      parameters:
        - {name: label, in: query, description: The field that labels them, schema: {type: string, default: name}}
        - {name: encoding, in: query, description: Of a shapefile's attributes, schema: {type: string}}
        - *crs
        - *source_layer
        - *public
      requestBody:
        required: true
        content:
          application/geo+json: {schema: {type: object}}
          application/zip: {schema: {type: string, format: binary}}
      responses:
        "200":
          description: Stored
          content:
            application/json:
              schema:
                type: object
                required: [name, regions, labels]
                properties:
                  name: {type: string}
                  regions: {type: integer}
                  labels: {type: array, items: {type: string}}
                  public: {type: boolean}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      summary: Remove a set of regions
      responses:
        "204": {description: Removed}
        default: {$ref: "#/components/responses/Problem"}
  /iceberg/v1/config:
    get:
      summary: The settings of a read-only Iceberg REST catalog, whose replies are those of Iceberg's own specification
      responses: &iceberg
        "200":
          description: As Iceberg's specification has it
          content: {application/json: {schema: {type: object}}}
        "404":
          description: There is no such namespace or table. The error has Iceberg's own form.
          content: {application/json: {schema: {type: object, required: [error], properties: {error: {type: object}}}}}
        default: {$ref: "#/components/responses/Problem"}
  /iceberg/v1/namespaces:
    get:
      summary: The catalog's one namespace, which is waypost
      parameters: [{name: parent, in: query, schema: {type: string}}]
      responses: *iceberg
  /iceberg/v1/namespaces/{namespace}:
    parameters: [&namespace {name: namespace, in: path, required: true, schema: {type: string, example: waypost}}]
    get:
      summary: That namespace
      responses: *iceberg
  /iceberg/v1/namespaces/{namespace}/tables:
    parameters: [*namespace]
    get:
      summary: A table for each dataset and layer that the caller may read
      responses: *iceberg
  /iceberg/v1/namespaces/{namespace}/tables/{name}:
    parameters: [*namespace, {name: name, in: path, required: true, schema: {type: string, example: helsinki__streets}}]
    get:
      summary: A table's metadata, with a snapshot for each kept version
      responses: *iceberg
  /sql:
    post:
      summary: One read-only statement, on SQLite or on Hive
      parameters: [{$ref: "#/components/parameters/engine"}, {$ref: "#/components/parameters/f"}]
      requestBody:
        required: true
        content:
          application/json: {schema: {type: object, required: [sql], properties: {sql: {type: string}}}}
      responses:
        "200":
          description: The whole result
          content:
            text/csv: *csv
            application/json:
              schema:
                type: object
                required: [engine, columns, rows]
                properties:
                  engine: {type: string}
                  columns: {type: array, items: {type: string}}
                  rows: {type: array, items: {type: array, items: {nullable: true}}}
        default: {$ref: "#/components/responses/Problem"}
  /healthz:
    get:
      summary: Whether the process answers
      responses: &status
        "200":
          description: It does
          content:
            application/json: {schema: {type: object, required: [status], properties: {status: {type: string}}}}
        default: {$ref: "#/components/responses/Problem"}
  /readyz:
    get:
      summary: Whether every published dataset can be queried; 503 with the reason if not
      responses: *status
  /metrics:
    get:
      summary: Figures for Prometheus
      responses:
        "200": {description: The text format, content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Problem"}
  /openapi.yaml:
    get:
      summary: This description
      responses:
        "200": {description: OpenAPI 3.0, content: {application/yaml: {schema: {type: string}}}}
  /:
    get:
      summary: The map page, or to a client that asks for JSON, the landing page of OGC API Features
      parameters: [{name: f, in: query, schema: {type: string, enum: [html, json]}}]
      responses:
        "200":
          description: Either
          content:
            text/html: {schema: {type: string}}
            application/json:
              schema: {type: object, required: [links], properties: {links: {$ref: "#/components/schemas/Links"}}}
  /openapi.json:
    get:
      summary: This description, as JSON
      parameters: [{$ref: "#/components/parameters/f"}]
      responses:
        "200":
          description: OpenAPI 3.0
          content:
            "application/vnd.oai.openapi+json;version=3.0": {schema: {type: object}}
  /conformance:
    get:
      summary: The classes of OGC API Features that hold
      parameters: [{$ref: "#/components/parameters/f"}]
      responses:
        "200":
          description: Their URIs
          content:
            application/json:
              schema:
                type: object
                required: [conformsTo]
                properties:
                  conformsTo: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Problem"}
  /collections:
    get:
      summary: The datasets, as collections
      parameters: [{$ref: "#/components/parameters/f"}]
      responses:
        "200":
          description: By name
          content:
            text/csv: *csv
            application/json:
              schema:
                type: object
                required: [links, collections]
                properties:
                  links: {$ref: "#/components/schemas/Links"}
                  collections: {type: array, items: {$ref: "#/components/schemas/Collection"}}
        default: {$ref: "#/components/responses/Problem"}
  /collections/{name}:
    get:
      summary: One collection
      parameters: [{$ref: "#/components/parameters/collection"}, {$ref: "#/components/parameters/f"}]
      responses:
        "200":
          description: Its extent and links
          content:
            application/json: {schema: {$ref: "#/components/schemas/Collection"}}
        default: {$ref: "#/components/responses/Problem"}
  /collections/{name}/queryables:
    get:
      summary: The typed columns of the collection's items
      parameters: [{$ref: "#/components/parameters/collection"}, {$ref: "#/components/parameters/f"}]
      responses:
        "200":
          description: A JSON Schema
          content:
            application/schema+json: {schema: {type: object, required: [type, properties]}}
        default: {$ref: "#/components/responses/Problem"}
  /collections/{name}/items:
    get:
      summary: The matching places, in stored order. A limit over the maximum is taken as the maximum.
      parameters:
        - $ref: "#/components/parameters/collection"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/next"
        - $ref: "#/components/parameters/geometry"
        - $ref: "#/components/parameters/fields"
        - $ref: "#/components/parameters/lang"
        - $ref: "#/components/parameters/tag"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/bbox"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/within"
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/layer"
        - $ref: "#/components/parameters/open_at"
        - $ref: "#/components/parameters/hours_at"
        - $ref: "#/components/parameters/tz"
        - $ref: "#/components/parameters/holiday"
        - $ref: "#/components/parameters/f"
        - {name: filter, in: query, description: Another name for `where`, schema: {type: string}}
        - {name: filter-crs, in: query, description: Only CRS84, schema: {type: string}}
        - {name: filter-lang, in: query, schema: {type: string, enum: [cql2-text]}}
        - {name: datetime, in: query, description: "Places have no time, so any matches", schema: {type: string}}
      responses:
        "200":
          description: One page of places
          content:
            text/csv: *csv
            application/geo+json: {schema: {$ref: "#/components/schemas/Places"}}
        default: {$ref: "#/components/responses/Problem"}
  /collections/{name}/items/{id}:
    get:
      summary: One place
      parameters:
        - $ref: "#/components/parameters/collection"
        - {name: id, in: path, required: true, schema: {type: string, example: n123}}
        - $ref: "#/components/parameters/geometry"
        - $ref: "#/components/parameters/fields"
        - $ref: "#/components/parameters/lang"
        - $ref: "#/components/parameters/hours_at"
        - $ref: "#/components/parameters/tz"
        - $ref: "#/components/parameters/holiday"
        - $ref: "#/components/parameters/f"
      responses:
        "200":
          description: The place
          headers: &etag
            ETag: {description: It changes when the row does, schema: {type: string}}
          content:
            application/geo+json: {schema: {$ref: "#/components/schemas/Place"}}
        default: {$ref: "#/components/responses/Problem"}
    put:
      summary: Insert or replace the row with this key
      parameters: &item_key
        - $ref: "#/components/parameters/name"
        - {name: id, in: path, required: true, schema: {type: string, maxLength: 255}}
        - {name: If-Match, in: header, description: "The ETag that the row must have, or *", schema: {type: string}}
        - {name: If-None-Match, in: header, description: "* if the row must be new", schema: {type: string}}
      requestBody:
        required: true
        content:
          application/geo+json: {schema: {type: object, required: [type, geometry]}}
      responses:
        "200": &edited
          description: The change is served. A new row gets 201.
          headers: *etag
          content:
            application/json:
              schema: {type: object, required: [id, version], properties: {id: {type: string}, version: {type: string}}}
        "201": *edited
        "409": {description: The dataset has no key, content: *problem}
        "412": &unmet {description: If-Match or If-None-Match does not hold, content: *problem}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      summary: Change some of the row with this key, by a JSON merge patch of its feature
      parameters: *item_key
      requestBody:
        required: true
        content:
          application/merge-patch+json: {schema: {type: object}}
          application/json: {schema: {type: object}}
      responses:
        "200": *edited
        "412": *unmet
        default: {$ref: "#/components/responses/Problem"}
    delete:
      summary: Remove the row with this key
      parameters: *item_key
      responses:
        "204": {description: The change is served}
        "412": *unmet
        default: {$ref: "#/components/responses/Problem"}
  /tiles/{name}/{z}/{x}/{y}.png:
    get:
      summary: Where the matching places are dense, as a Web Mercator tile
      parameters:
        - $ref: "#/components/parameters/collection"
        - {name: z, in: path, required: true, schema: {type: integer, minimum: 0, maximum: 22}}
        - {name: x, in: path, required: true, schema: {type: integer, minimum: 0}}
        - {name: "y", in: path, required: true, schema: {type: integer, minimum: 0}}
        - $ref: "#/components/parameters/tag"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/bbox"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/within"
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/layer"
        - $ref: "#/components/parameters/open_at"
        - $ref: "#/components/parameters/hours_at"
        - $ref: "#/components/parameters/tz"
        - $ref: "#/components/parameters/holiday"
        - {name: v, in: query, description: "Ignored, so that a page can force new tiles", schema: {type: string}}
      responses:
        "200":
          description: 256 pixels square
          headers:
            ETag: {schema: {type: string}}
          content:
            image/png: {schema: {type: string, format: binary}}
        "304": {description: The same as the client has}
        default: {$ref: "#/components/responses/Problem"}
  /tiles/{name}/{z}/{x}/{y}.mvt:
    get:
      summary: A vector tile with the layers places, streets and boundaries, or only `layer`
      parameters:
        - {name: z, in: path, required: true, schema: {type: integer, minimum: 0, maximum: 22}}
        - {name: x, in: path, required: true, schema: {type: integer, minimum: 0}}
        - {name: "y", in: path, required: true, schema: {type: integer, minimum: 0}}
        - $ref: "#/components/parameters/collection"
        - $ref: "#/components/parameters/fields"
        - $ref: "#/components/parameters/lang"
        - $ref: "#/components/parameters/tag"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/bbox"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/within"
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/layer"
        - $ref: "#/components/parameters/open_at"
        - $ref: "#/components/parameters/hours_at"
        - $ref: "#/components/parameters/tz"
        - $ref: "#/components/parameters/holiday"
        - {name: v, in: query, description: "Ignored, so that a page can force new tiles", schema: {type: string}}
      responses:
        "200":
          description: At most 500,000 bytes
          headers:
            ETag: {schema: {type: string}}
          content:
            application/vnd.mapbox-vector-tile: {schema: {type: string, format: binary}}
        "304": {description: The same as the client has}
        default: {$ref: "#/components/responses/Problem"}
  /tiles/{name}.json:
    get:
      summary: TileJSON for the vector tiles, whose URL has the same parameters
      parameters:
        - $ref: "#/components/parameters/collection"
        - $ref: "#/components/parameters/fields"
        - $ref: "#/components/parameters/lang"
        - $ref: "#/components/parameters/tag"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/bbox"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/within"
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/layer"
        - $ref: "#/components/parameters/open_at"
        - $ref: "#/components/parameters/hours_at"
        - $ref: "#/components/parameters/tz"
        - $ref: "#/components/parameters/holiday"
        - {name: v, in: query, description: "Ignored, so that a page can force new tiles", schema: {type: string}}
      responses:
        "200":
          description: TileJSON 3.0.0
          content:
            application/json: {schema: {type: object, required: [tilejson, tiles, vector_layers]}}
        default: {$ref: "#/components/responses/Problem"}
  /web/{file}:
    get:
      summary: The page's scripts and styles
      parameters: [{name: file, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {description: The file}
        default: {$ref: "#/components/responses/Problem"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "The token of --token-file, or one of --read-token-file"}
    access_token: {type: apiKey, in: query, name: access_token, description: A token of --read-token-file}
  responses:
    Problem:
      description: >-
        The cause and the cure (RFC 9457). Any route may give 400 for a malformed request, 408 for headers or a body
        that come too slowly, 414 or 431 for a URL or headers over 30 KiB, and 503 with Retry-After at a limit on
        connections, workers or unread replies.
      content: *problem
  parameters:
    name: {name: name, in: path, required: true, schema: {$ref: "#/components/schemas/Name"}}
    dataset:
      name: dataset
      in: query
      description: Optional while there is only one. /near, /along, /count, /search and /reverse take up to 16, with commas between them.
      schema: {type: string}
    travel: {name: travel, in: query, description: Measures by the time of the journey. It needs roads., schema: {type: string, enum: [walk, bike, drive]}}
    minutes: {name: minutes, in: query, description: The longest journey. /count requires it with `travel`., schema: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 120, default: 60}}
    network: {name: network, in: query, description: The dataset whose roads are used, schema: {type: string}}
    engine: {name: engine, in: query, schema: {type: string, enum: [local, hive]}}
    where: {name: where, in: query, description: A subset of CQL2 text, schema: {type: string, maxLength: 8000}}
    within: {name: within, in: query, description: "REGIONS/LABEL, or the id of an area, such as r123", schema: {type: string}}
    collection:
      name: name
      in: path
      required: true
      description: A dataset's name, or that with __streets or __boundaries
      schema: {type: string}
    category:
      name: category
      in: query
      description: The ids of presets or groups, such as amenity/cafe or food. A comma means or.
      schema: {type: string}
    layer: {name: layer, in: query, schema: &layer {type: string, enum: [places, streets, boundaries], default: places}}
    geometry:
      name: geometry
      in: query
      description: By default places are points, and streets and boundaries are shapes. With shapes, `bbox` selects those that meet it.
      schema: &geometry {type: string, enum: [point, shape]}
    f: {name: f, in: query, schema: {type: string, enum: [json, csv], default: json}}
    radius: {name: radius, in: query, description: "Metres, or such as 10km or 5mi", schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 10000, default: 10}}
    next:
      name: next
      in: query
      description: From the link of the page before. 410 once its version is gone.
      schema: {type: string}
    tag:
      name: tag
      in: query
      description: >-
        KEY, KEY=VALUE or KEY=VALUE,VALUE, where * is any value. Repeated means and. A value also matches an item of a ;
        list. A tag that the dataset has only in another spelling is a 400 that gives that spelling.
      schema: {type: array, items: {type: string}}
    q: {name: q, in: query, description: "Words that each occur in the place's names, in any order", schema: {type: string}}
    lang: {name: lang, in: query, description: "The language of the text and the labels, such as fi", schema: {type: string}}
    fields: {name: fields, in: query, description: "Tags to give as flat properties in place of `tags`, such as name,phone", schema: {type: string}}
    open_at:
      name: open_at
      in: query
      description: Keeps what is open at a time such as 2026-03-02T18:30, or now, and adds `hours`
      schema: {type: string}
    hours_at: {name: hours_at, in: query, description: Only adds `hours`, schema: {type: string}}
    tz: {name: tz, in: query, description: "A time zone such as Europe/Helsinki, in place of each place's own", schema: {type: string}}
    holiday: {name: holiday, in: query, description: "What that day is, in place of what the calendar says: public, school, both or none", schema: {type: string}}
    bbox:
      name: bbox
      in: query
      description: West, south, east and north, edges included. West beyond east crosses the antimeridian.
      style: form
      explode: false
      schema: {type: array, minItems: 4, maxItems: 6, items: {type: number}}
  schemas:
    Name: {type: string, pattern: "^[a-z][a-z0-9]*(_[a-z0-9]+)*$", maxLength: 48}
    Problem:
      type: object
      required: [title, status, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
        position: {type: integer, description: "Of a syntax error in `where`, in characters from 1"}
    Latitude: {type: number, minimum: -90, maximum: 90}
    Longitude: {type: number, minimum: -180, maximum: 180}
    Links:
      type: array
      items:
        type: object
        required: [rel, type, href]
        properties:
          rel: {type: string}
          type: {type: string}
          href: {type: string}
    Collection:
      type: object
      required: [id, links]
      properties:
        id: {type: string}
        title: {type: string}
        attribution: {type: string}
        itemType: {type: string}
        crs: {type: array, items: {type: string}}
        extent: {type: object}
        links: {$ref: "#/components/schemas/Links"}
    Place:
      type: object
      required: [type, id, geometry, properties]
      properties:
        type: {type: string, enum: [Feature]}
        id: {type: string, example: n123}
        links: {$ref: "#/components/schemas/Links"}
        geometry:
          type: object
          required: [type]
          properties:
            type:
              type: string
              enum: [Point, LineString, Polygon, MultiPoint, MultiLineString, MultiPolygon, GeometryCollection]
            coordinates: {type: array, items: {}}
            geometries: {type: array, items: {type: object}}
        properties:
          type: object
          required: [name, category]
          properties:
            name: {type: string, nullable: true}
            category: {type: string, nullable: true, description: The id of its best preset}
            category_name: {type: string, nullable: true, description: With `lang`}
            along_m: {type: number, description: From /along}
            distance_m: {type: number}
            travel_s: {type: number, description: With `travel`}
            travel_m: {type: number, description: With `travel`}
            hours:
              type: object
              required: [state, until, tz]
              properties:
                state: {type: string, enum: [open, closed, unknown]}
                until: {type: string, nullable: true, description: "When that ends, on the place's own clock"}
                tz: {type: string, description: The time zone of that clock}
            layer: {type: string, description: From /search}
            match:
              type: object
              description: From /search
              required: [level, confidence]
              properties:
                level: {type: string, enum: [place, house, interpolated, crossing, street, postcode, area, position]}
                confidence: {type: number, minimum: 0, maximum: 1}
            label: {type: string, description: From /search and /reverse}
            address:
              type: object
              description: From those too. It has housenumber, street, postcode, city, state, country and countrycode, where they are known. Where no tag or boundary tells it, the country comes from the position.
              additionalProperties: {type: string}
            tags:
              description: Absent with `fields`. Under /collections it is JSON text, and typed columns precede it.
              oneOf: [{type: object, additionalProperties: {type: string}}, {type: string}]
    Places:
      type: object
      required: [type, dataset, version, engine, attribution, links, features]
      properties:
        type: {type: string, enum: [FeatureCollection]}
        dataset: {type: string}
        version: {type: string}
        engine: {type: string}
        attribution: {type: string, nullable: true}
        links: {$ref: "#/components/schemas/Links"}
        note: {type: string, description: "With `travel`, why nothing is reached"}
        numberReturned: {type: integer}
        numberMatched: {type: integer, description: For items when it is cheap to count}
        features: {type: array, items: {$ref: "#/components/schemas/Place"}}
    Category:
      type: object
      required: [id, name, count]
      properties:
        id: {type: string}
        name: {type: string}
        group: {type: string, nullable: true}
        icon: {type: string, nullable: true, description: "A Maki icon, served as /web/ICON.svg"}
        count: {type: integer}
    Count:
      type: object
      required: [count, dataset, version, engine]
      properties:
        count: {type: integer}
        groups:
          type: array
          description: With `by`, the largest first
          items:
            type: object
            required: [value, count]
            properties: {value: {type: string}, id: {type: string, description: Of a boundary}, count: {type: integer}}
        outside: {type: integer, description: "With regions or boundaries, the places in none"}
        cut:
          type: array
          description: With `by=boundaries:`, those that have no area
          items: {type: object, required: [id, value], properties: {id: {type: string}, value: {type: string}}}
        dataset: {type: string}
        version: {type: string}
        engine: {type: string}
    Dataset:
      type: object
      required: [name, places, bbox, version, attribution, objects, sizes, tags]
      properties:
        name: {type: string}
        places: {type: integer}
        tz: {type: string, nullable: true}
        key: {type: string, nullable: true, description: The column that identifies its rows}
        updatable: {type: boolean, description: Whether it takes `mode=add`}
        public: {type: boolean, description: Whether a service with a token lets everybody read it}
        sequence: {type: integer, nullable: true, description: The last OSM diff that is in it}
        streets: {type: integer}
        boundaries: {type: integer}
        read_as: {type: object, description: "The column of names, and the options that its table was read with", additionalProperties: {type: string}}
        roads: {type: integer, description: "The ways that can be travelled, or 0 without that option"}
        bbox: {type: array, nullable: true, minItems: 4, maxItems: 4, items: {type: number}}
        version: {type: string, description: "`ID`, or `ID.N` after a change in that version's log"}
        pending_changes: {type: integer, description: The changes that no checkpoint has written into a version yet}
        attribution: {type: string, nullable: true}
        objects: {type: string}
        focus: {type: array, nullable: true, items: {type: number}, description: A box around nearly all places}
        sizes:
          type: object
          description: Bytes of the source, the Parquet and the index
          additionalProperties: {type: integer}
        tags:
          type: array
          description: The 100 commonest. Empty while the index is being rebuilt.
          items:
            type: object
            required: [key, value, count]
            properties:
              key: {type: string}
              value: {type: string}
              count: {type: integer}
    Feed:
      type: object
      description: It has one of replication, url, folder and from, and may have any other member of a job.
      required: [every]
      properties:
        every: {type: string, example: 15m}
        replication: {type: string, description: A folder of OSM diffs}
        sequence: {type: integer, description: The first diff to apply}
        url: {type: string}
        folder: {type: string, description: "Under --import-root. It needs `mode`."}
        from: {type: string, enum: [postgresql, hive]}
        then: {type: array, maxItems: 8, items: {$ref: "#/components/schemas/Export"}}
        paused: {type: boolean, readOnly: true, description: By a rollback}
        last_run: &run_time {type: string, format: date-time, nullable: true, readOnly: true}
        next_run: *run_time
        error: {type: string, nullable: true, readOnly: true}
        failures: {type: integer, readOnly: true}
        waiting_for: {type: string, readOnly: true, description: "A file that is still being written, and that later names wait for"}
        bad_files:
          type: array
          readOnly: true
          items: {type: object, properties: {file: {type: string}, error: {type: string}}}
    Version:
      type: object
      required: [version, places, source, created, current]
      properties:
        version: {type: string}
        places: {type: integer, nullable: true, description: Null if its manifest cannot be read}
        source: {type: string, nullable: true, description: The name of the file or table that it came from}
        created: {type: string, format: date-time, nullable: true, description: The time in its id}
        current: {type: boolean, description: Whether it is the published one}
    Export:
      type: object
      required: [to, table]
      additionalProperties: false
      properties:
        to: {type: string, enum: [hive, postgresql, hbase]}
        table: {type: string, description: "A name as for a dataset. For PostgreSQL, also SCHEMA.NAME."}
        replace: {type: boolean, default: false}
        columns:
          type: object
          description: Tags to lift into typed columns
          maxProperties: 100
          additionalProperties:
            oneOf:
              - &column_type {type: string, enum: [string, int, bigint, double, boolean, date, category, shape]}
              - {type: object, required: [tag, type], properties: {tag: {type: string}, type: *column_type}}
        tag: {oneOf: [{type: string}, {type: array, items: {type: string}}]}
        q: {type: string}
        bbox: {oneOf: [{type: string}, {type: array, items: {type: number}}]}
        where: {type: string}
        within: {type: string}
        category: {type: string}
        layer: *layer
        open_at: {type: string}
        tz: {type: string}
        holiday: {type: string}
        geometry: *geometry
        lat: &number_or_text {oneOf: [{type: number}, {type: string}]}
        lon: *number_or_text
        radius: *number_or_text
        format: {type: string, enum: [orc, parquet, avro, sequencefile, text], default: orc, description: For Hive}
        codec: {type: string, enum: [none, deflate, gzip, bzip2, snappy, zstd, lzo], default: none, description: For Hive}
        partition_by: {type: string, description: "For Hive: kind, or one of the columns"}
        buckets: {type: integer, minimum: 1, maximum: 256, description: "For Hive, on id"}
        mode: {type: string, enum: [insert, update, upsert], description: "For PostgreSQL, on kind and id"}
    Job:
      type: object
      required: [id, dataset, state, stage, progress, version, error, counts, bad_rows, stages]
      properties:
        id: {type: string}
        dataset: {type: string}
        state: {type: string, enum: [queued, running, done, failed, cancelled]}
        stage: {type: string, nullable: true}
        progress: {type: number, minimum: 0, maximum: 1}
        version: {type: string, nullable: true}
        error: {type: string, nullable: true}
        counts:
          type: object
          description: The objects read are the places plus the skipped.
          required: [read, places, skipped]
          properties:
            skipped: {type: object, additionalProperties: {type: integer}}
          additionalProperties: {type: integer}
        bad_rows: &bad_rows
          type: array
          description: The first ten
          items: {type: object, required: [line, reason], properties: {line: {type: integer}, reason: {type: string}}}
        inherited: {type: array, items: {type: string}, description: The options that a replacement has from its dataset}
        unchanged: {type: boolean, description: It changed nothing and made no version}
        preview:
          type: object
          description: What a dry run found, as far as it came
          required: [format, columns, rows, bad_rows]
          properties:
            format: {type: string}
            changes: {type: object, description: The rows that an addition would change, required: [added, changed, removed]}
            columns:
              type: array
              items: {type: object, required: [name, used_as], properties: {name: {type: string}, used_as: {type: string}}}
            rows: {type: array, description: "Up to ten, each with id, lat, lon, name and tags", items: {type: object}}
            bad_rows: *bad_rows
        export: {type: object, required: [to, table], properties: {to: {type: string}, table: {type: string}}}
        bad_values:
          type: array
          description: An export's first ten values that did not fit their columns. `counts` has their number.
          items:
            type: object
            required: [id, column, value]
            properties: {id: {type: string}, column: {type: string}, value: {type: string}}
        stages:
          type: object
          description: Seconds, summed over threads
          additionalProperties:
            type: object
            required: [worked_s, waited_s]
            properties:
              worked_s: {type: number}
              waited_s: {type: number}
