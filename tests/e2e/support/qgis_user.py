"""What an analyst does in QGIS. Debian's Python runs it: ORIGIN FOLDER EXPRESSION..."""

import json
import sys

from qgis import core
from qgis.PyQt.QtCore import QSize


def evaluate(text, layer):
    expression, context = core.QgsExpression(text), core.QgsExpressionContext()
    context.setFields(layer.fields())
    context.setFeature(next(layer.getFeatures()))
    value = expression.evaluate(context)
    assert not expression.hasParserError()
    assert not expression.hasEvalError(), text
    return value


def draw(origin):
    """The number of pixels that the vector tiles colour."""
    tiles = core.QgsVectorTileLayer(
        f"type=xyz&url={origin}/tiles/sample/{{z}}/{{x}}/{{y}}.mvt&zmax=18"
    )
    settings = core.QgsMapSettings()
    settings.setLayers([tiles])
    settings.setDestinationCrs(tiles.crs())
    settings.setExtent(core.QgsRectangle(1_001_000, 5_941_000, 1_005_000, 5_946_000))
    settings.setOutputSize(QSize(200, 200))
    job = core.QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    image = job.renderedImage()
    return sum(image.pixel(x, y) != 0xFFFFFFFF for x in range(200) for y in range(200))


def work(origin, folder, *expressions):
    layer = core.QgsVectorLayer(f"url='{origin}/' typename='cities'", "cities", "OAPIF")
    assert layer.isValid()
    assert layer.setSubsetString("population > 100000")
    values = [evaluate(text, layer) for text in expressions]
    options, context = (
        core.QgsVectorFileWriter.SaveVectorOptions(),
        core.QgsCoordinateTransformContext(),
    )
    options.layerName = "saved"
    result = core.QgsVectorFileWriter.writeAsVectorFormatV3(
        layer, f"{folder}/saved.gpkg", context, options
    )
    assert result[0] == core.QgsVectorFileWriter.NoError, result
    print(json.dumps({"values": values, "pixels": draw(origin)}))


if __name__ == "__main__":
    application = core.QgsApplication([], False, sys.argv[2])
    application.initQgis()
    work(*sys.argv[1:])
    application.exitQgis()
