from hypothesis import settings

pytest_plugins = ["tests.es_plugin_client.fixtures", "tests.indexer.fixtures"]

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")
