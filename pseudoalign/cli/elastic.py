"""The options that name a cluster and an index in it."""

import click

es_option = click.option(
    "--es",
    metavar="URL",
    help="The cluster. Secrets come from the environment.  [default: ELASTICSEARCH_URL or ELASTICSEARCH_CLOUD_ID]",
)
index_option = click.option("--index", metavar="ALIAS", help="Search this published or enriched Elasticsearch index.")
query_option = click.option(
    "--query", metavar="QUERY", help="Only the documents of --index that match: Lucene's syntax, or Query DSL as JSON."
)
