#!/bin/sh
# Exports datasets to CSV files that Brazilian Excel opens, one file each.
#
#   sh examples/export-datasets.sh demo colleague ds_produtos
#
# A file is replaced only by a complete export, so this is safe to run from cron.
set -u
[ $# -ge 2 ] || { echo "usage: $0 ENVIRONMENT DATASET..." >&2; exit 2; }
environment=$1
shift

status=0
for dataset in "$@"; do
	fluig dataset run "$dataset" --env "$environment" --format csv --delimiter ';' --bom --out "$dataset.csv"
	code=$?
	case $code in
	0) echo "$dataset.csv" ;;
	3) exit 3 ;; # the login was refused, so the others would fail too
	*) status=$code ;;
	esac
done
exit $status
