# shellcheck shell=bash
# Everything that set-up installs or downloads. A changed pin takes effect at the next run.

install_build_packages() {
    install_packages g++ cmake ninja-build ccache mold \
        qt6-base-dev qt6-svg-dev libqt6sql6-sqlite qt6-qpa-plugins libgl-dev \
        libqcustomplot-dev libqcustomplot2.1-qt6 libqscintilla2-qt6-dev \
        libspdlog-dev libcli11-dev libicu-dev libfast-float-dev zlib1g-dev rapidjson-dev libgumbo-dev \
        libsnappy-dev libzip-dev libgsf-1-dev libexpat1-dev libcurl4-openssl-dev libpq-dev libmariadb-dev libsqlite3-dev \
        unixodbc-dev libsecret-1-dev libroaring-dev libcpp-httplib-dev libssl-dev libbrotli-dev libzstd-dev \
        libxxhash-dev libidn-dev pkgconf poppler-utils fonts-inter fonts-jetbrains-mono
    command -v npm >/dev/null || install_packages npm ca-certificates
}

install_test_packages() {
    install_packages xvfb xauth postgresql pgbouncer openssl odbc-postgresql libsqliteodbc gnome-keyring dbus-daemon \
        mariadb-server-core mariadb-client-core odbc-mariadb python3
    command -v java >/dev/null || install_packages openjdk-17-jre-headless
}

# Servers that the tests start, and that Debian does not have.
install_test_servers() {
    install_from_npm azurite azurite@3.35.0
    # SAP's OData server. Its SQLite is sql.js, which needs no compiling.
    install_from_npm cap @sap/cds@9.9.3 @cap-js/sqlite@2.4.2 sql.js@1.17.0 express@5.3.0
    install_from_npm oauth oauth2-mock-server@8.2.3
    if install_from_conda minio minio-server=2025.01.20.14.49.07; then
        export PATH=$MILLRACE_CACHE/minio/bin:$PATH
    fi
    prepare_spark
}

install_packaging_packages() {
    install_packages dpkg-dev file
}

install_lint_packages() {
    install_packages git python3 clang-22 clang-tools-22 clang-tidy-22 clang-format-22 shellcheck
}

install_sanitizer_packages() {
    install_packages clang-22 libclang-rt-22-dev llvm-22
}

download_dependencies() {
    if [[ -z ${DuckDB_ROOT:-} ]]; then
        # DuckDB's makers publish the library and the C header in separate packages.
        download @duckdb/node-bindings-linux-x64@1.5.6-r.1 \
            1b9f82478539bb9a1d1df44bd103121a12ae52142c07158dc52b97d2ec1d69ff \
            package/libduckdb.so=duckdb/lib/libduckdb.so package/LICENSE=licences/DuckDB.txt
        download duckdb@1.4.4 \
            5bb967dcbcd517670ba5f169f238fb9d6787e53752c60ebe24386169d76941ed \
            package/src/duckdb/src/include/duckdb.h=duckdb/include/duckdb.h
    fi
    download lucide-static@1.94.0 \
        87657154b89374c1d11842cfe2e86f128d5a0991ef28324e6442d8b1ec8fe124 \
        package/icons=icons package/LICENSE=licences/Lucide.txt
    download vega-datasets@3.3.1 \
        d357ea6b28c5b6771158e6ca8b33b40533ccfbe863a0a084c5644004260ef5de \
        package/data/flights-3m.parquet=sample-data/flights-3m.parquet \
        package/data/airports.csv=sample-data/airports.csv
}

# Independent readers of what Millrace writes, and the linters of the scripts that drive them.
prepare_python() {
    if [[ -z ${MILLRACE_PYTHON:-} ]] && install_from_conda python python deltalake pyarrow polars python-duckdb mypy ruff; then
        export MILLRACE_PYTHON=$MILLRACE_CACHE/python/bin/python
    fi
}

# Exports MILLRACE_SPARK_PYTHON, a Python that has Spark.
prepare_spark() {
    if install_from_conda spark python=3.12 pyspark=4.1.2 'pandas<3' pyarrow; then
        export MILLRACE_SPARK_PYTHON=$MILLRACE_CACHE/spark/bin/python
    fi
}
