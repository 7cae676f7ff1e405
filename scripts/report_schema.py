"""Prints report.json's schema: python scripts/report_schema.py > docs/report.schema.json"""

import json

from moot.models.plan.report import Report

schema = Report.model_json_schema(mode="serialization")
print(json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=2))
