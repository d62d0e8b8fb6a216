"""The settings of the PostgreSQL that Waypost is measured beside."""

# Each of these favours PostgreSQL: little is logged, and nothing is loaded during a run.
SETTINGS = {
    "shared_buffers": "2GB",
    "maintenance_work_mem": "1GB",
    "work_mem": "256MB",
    "random_page_cost": 1.1,
    "wal_level": "minimal",
    "max_wal_senders": 0,
    "max_wal_size": "8GB",
    "autovacuum": "off",
    "jit": "off",
    "max_parallel_workers_per_gather": 0,
    "shared_preload_libraries": "postgis-3,pg_trgm",
}
