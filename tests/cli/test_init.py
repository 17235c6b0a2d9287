import pytest
import yaml

from genewinnow.cli import main
from genewinnow.cli.project.proposal import propose
from genewinnow.config.cohort import Simulation
from genewinnow.config.settings import read_settings
from genewinnow.formats.tables.reader import read_table
from genewinnow.simulate import ACCESSION
from genewinnow.simulate.cohort import simulate_cohort
from support.geo_mirror import SERIES, SOFT, family, put
from support.tables import put_matrix, put_table


def written(folder):
    return read_settings(yaml.safe_load((folder / "config/config.yaml").read_text()))


def proposal_for(text, folder):
    (folder / "table.csv").write_text(text.replace(" | ", "\n"))
    return propose(read_table(folder / "table.csv", keep_text=True))


@pytest.mark.parametrize(
    ("table", "columns", "settings", "questions"),
    [
        (
            "row,PatientID,AGE,RFS_STATUS,OS_MONTHS,OS_STATUS"
            " | 1,a,50,0,12,1:DECEASED | 2,b,60,1,99,0:LIVING | 3,c,70,1,5,0:LIVING",
            {"sample": "PatientID", "time": "OS_MONTHS", "event": "OS_STATUS", "age": "AGE"},
            {"time_unit": "months"},
            0,
        ),
        (
            "id,stage,time,status | a,1,306,2 | b,2,455,1 | c,3,1010,2",
            {"sample": "id", "time": "time", "event": "status"},
            {"time_unit": "days", "event_value": 2},
            2,
        ),
        (
            "id,year of surgery,age (years),follow-up (years),censored"
            " | a,1987,40,1,1 | b,1988,50,2,0 | c,1989,60,3,1",
            {"sample": "id", "time": "follow-up (years)", "event": "censored", "age": "age (years)"},
            {"time_unit": "years"},
            0,
        ),
        (
            "id,time_to_metastasis (years),event_metastasis,follow_up_duration (years),regimen"
            " | a,1,1,4,x | b,2,1,5,y | c,3,1,6,x | d,,0,7,y | e,,0,8,x",
            {
                "sample": "id",
                "time": "time_to_metastasis (years)",
                "event": "event_metastasis",
                "follow_up": "follow_up_duration (years)",
            },
            {"time_unit": "years"},
            0,
        ),
        (
            "id,dfs_time,dfs_event (disease free),overall survival follow-up time,overall_event (death from "
            "any cause) | a,1,recurrence,40,death | b,2,no recurrence,50,no death | c,3,recurrence,60,death",
            {
                "sample": "id",
                "time": "overall survival follow-up time",
                "event": "overall_event (death from any cause)",
            },
            {"time_unit": "months"},
            1,
        ),
        (
            "id,Date of birth,Date of diagnosis,Date of death,Last seen,Status"
            " | a,1950-01-01,2010-01-01,2011-01-01,,Dead | b,1951-01-01,2010-01-02,,2012-01-01,Alive",
            {
                "sample": "id",
                "time": "Date of death",
                "event": "Status",
                "start": "Date of diagnosis",
                "follow_up": "Last seen",
            },
            {},
            0,
        ),
        (
            "id,OS.time,OS,OS.unit,ER status,age at death | a,-3,1,days,1,50 | b,20,0,days,0, | "
            "c,25,1,days,1,60",
            {"sample": "id", "time": "OS.time", "event": "OS"},
            {"time_unit": "days", "negative_times": "exclude"},
            0,
        ),
        (
            "id,sex,site,response | a,F,x,pCR | b,M,y,RD | c,F,x,rd",
            {"sample": "id", "label": "response"},
            {"poor_label": "RD"},
            1,
        ),
        (
            "id,days_to_last_follow_up,days_to_death,status | a,5,9,1 | b,6,8,1 | c,7,7,1 | d,20,,0 | "
            "e,30,,0",
            {
                "sample": "id",
                "time": "days_to_death",
                "event": "status",
                "follow_up": "days_to_last_follow_up",
            },
            {"time_unit": "days"},
            0,
        ),
        (
            "id,years,event,entry_years | a,3,1,1 | b,4,0,2 | c,5,1,0.5",
            {"sample": "id", "time": "years", "event": "event", "entry": "entry_years"},
            {"time_unit": "years"},
            1,
        ),
        (
            "id,OS_MONTHS,VITAL_STATUS | a,3,Living | b,4,Died of Disease | c,5,Died of Other Causes",
            {"sample": "id", "time": "OS_MONTHS", "event": "VITAL_STATUS"},
            {
                "time_unit": "months",
                "event_value": ["Died of Disease"],
                "competing_value": ["Died of Other Causes"],
            },
            1,
        ),
        (
            "id,years,status (0=alive; 1=cancer; 2=other cause) | a,3,0 | b,4,1 | c,5,2",
            {"sample": "id", "time": "years", "event": "status (0=alive; 1=cancer; 2=other cause)"},
            {"time_unit": "years", "event_value": ["1"], "competing_value": ["2"]},
            1,
        ),
        (
            "id,event,diagnosis_date,death_date,last_followup_date | a,0,39718,,41998 | b,1,40402,40496,",
            {
                "sample": "id",
                "time": "death_date",
                "event": "event",
                "start": "diagnosis_date",
                "follow_up": "last_followup_date",
            },
            {},
            0,
        ),
        ("id,responder | a,yes | b,no", {"sample": "id", "label": "responder"}, {"poor_label": "no"}, 1),
        ("name,ER status,percentage | a,ER+,1 | b,ER-,2 | c,ER+,3", {"sample": "name"}, {}, 1),
    ],
)
def test_columns_are_proposed_and_each_guess_is_flagged(table, columns, settings, questions, tmp_path):
    proposal = proposal_for(table, tmp_path)
    proposal.settings.pop("endpoint", None)
    assert (proposal.columns, proposal.settings, len(proposal.questions)) == (columns, settings, questions)


def test_uppsalas_columns_are_those_of_the_paper(real_data):
    proposal = propose(read_table(real_data / "uppsala/clinical.csv", keep_text=True))
    starts = {role: name[:9] for role, name in proposal.columns.items()}
    assert starts == {"sample": "INDEX (ID", "time": "DSS TIME ", "event": "DSS EVENT", "age": "age at di"}
    assert proposal.settings["endpoint"] == "death from the disease"
    assert proposal.clinical == [
        "Elston histologic grade",
        "ER status",
        "PgR status",
        "tumor size (mm)",
        "Lymph node status",
    ]


def test_an_accession_gives_a_config_and_fetches_no_chip(tmp_path, capsys):
    size = Simulation(patients=30, side=24, probes=3, flawed_chips=0)
    simulate_cohort(
        size, 1, tmp_path / "geo", [tmp_path / "a.cdf", tmp_path / "b.cdf"], tmp_path / "truth.json"
    )
    assert main(["init", str(tmp_path / "project"), ACCESSION, "--mirror", str(tmp_path / "geo")]) == 0
    assert "Lymph node status: 'LN+', 'LN-'" in capsys.readouterr().out
    cohort = written(tmp_path / "project").cohort
    assert (cohort.geo, cohort.columns.time) == (ACCESSION, "DSS TIME (years)")
    assert not list((tmp_path / "project").rglob("*.CEL.gz"))


def test_odd_names_stay_text_and_a_path_in_the_project_stays_relative(tmp_path):
    table = tmp_path / "it's a #1: table.csv"
    table.write_text("007,time: {years},=event\na,1,1\nb,2,0\nc,3,0\n")
    assert main(["init", str(tmp_path), str(table)]) == 0
    cohort = written(tmp_path).cohort
    assert cohort.clinical == table.name
    assert cohort.columns.named == {"sample": "007", "time": "time: {years}", "event": "=event"}


def test_a_blank_config_holds_the_defaults_and_is_not_overwritten(tmp_path, capsys):
    assert main(["init", str(tmp_path)]) == 0
    assert written(tmp_path) == read_settings(
        {"outdir": "results", "design": "cv", "evaluate": {"clinical": []}}
    )
    (tmp_path / "config/config.yaml").write_text("mine")
    assert main(["init", str(tmp_path)]) == 1
    assert "--force" in capsys.readouterr().err
    assert (tmp_path / "config/config.yaml").read_text() == "mine"


def test_a_missing_table_leaves_no_project(tmp_path, capsys):
    assert main(["init", str(tmp_path / "project"), str(tmp_path / "absent.csv")]) == 1
    assert "absent.csv" in capsys.readouterr().err
    assert not (tmp_path / "project").exists()


def test_a_censoring_flag_is_shown_both_ways_and_left_to_the_user(tmp_path, capsys):
    table = put_table(tmp_path / "t.csv", "id,years,censored | a,1,0 | b,8,1 | c,9,1")
    assert main(["init", str(tmp_path), table, "--matrix", put_matrix(tmp_path / "m.tsv", "abc")]) == 0
    printed = capsys.readouterr().out
    assert "`event_value: 0`, 1 of 3" in printed
    assert "`event_value: 1`, 2 of 3" in printed
    assert written(tmp_path).cohort.event_value is None


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("x,1,9", "line 8, column 'months': 'x' is not a number"),
        ("7,AWD,9", "'AWD' is not clear"),
        ("7,1,big", "'big' is not a number"),
    ],
)
def test_a_bad_cell_is_pointed_out_and_does_not_hide_its_column(tmp_path, capsys, last, message):
    rows = " | ".join(f"p{at},{at},{at % 2},{at}" for at in range(1, 7))
    table = put_table(tmp_path / "t.csv", f"id,months,status,size | {rows} | p7,{last}")
    assert main(["init", str(tmp_path), table]) == 0
    assert message in capsys.readouterr().out
    assert written(tmp_path).cohort.columns.named == {"sample": "id", "time": "months", "event": "status"}


def test_limits_and_horizon_fit_a_short_follow_up(tmp_path):
    rows = " | ".join(f"p{month},{month},{int(month < 12)}" for month in range(1, 25))
    assert main(["init", str(tmp_path), put_table(tmp_path / "t.csv", f"id,months,dead | {rows}")]) == 0
    settings = written(tmp_path)
    assert (settings.design, settings.horizons) == ("cv", [1])
    assert (settings.outcome.event_within, settings.outcome.event_free_for) == (1, 1)


@pytest.mark.parametrize(
    ("table", "data", "columns", "clinical", "first"),
    [
        (
            "biotab_clinical_patient_ov.txt.gz",
            ["--counts", "cohorts/tcga_ov_counts.tsv.gz"],
            "bcr_patient_barcode death_days_to vital_status age_at_initial_pathologic_diagnosis "
            "last_contact_days_to",
            "tumor_grade residual_disease_largest_nodule clinical_stage",
            "371 patients, 203 events, median follow-up 4.71 years",
        ),
        (
            "cbioportal_data_clinical_patient.txt",
            ["--matrix", "portals/xena_KIRC_miRNA_HiSeq_gene_head.gz"],
            "PATIENT_ID OS_MONTHS OS_STATUS AGE",
            "SEX AJCC_PATHOLOGIC_TUMOR_STAGE",
            "237 patients, 71 events, median follow-up 5.13 years",
        ),
        (
            "xena_KIRC_clinicalMatrix.gz",
            ["--matrix", "portals/xena_KIRC_miRNA_HiSeq_gene_head.gz"],
            "sampleID OS.time OS age_at_initial_pathologic_diagnosis",
            "gender neoplasm_histologic_grade pathologic_stage",
            "238 patients, 72 events, median follow-up 5.12 years",
        ),
        (
            "gdc_clinical.tsv.gz",
            [],
            "cases.submitter_id demographic.days_to_death demographic.vital_status demographic.age_at_index "
            "diagnoses.days_to_last_follow_up",
            "demographic.gender diagnoses.ajcc_pathologic_stage diagnoses.residual_disease "
            "diagnoses.tumor_grade",
            "185 patients, 100 events",
        ),
    ],
    ids=["biotab", "cBioPortal", "Xena", "GDC"],
)
def test_the_portals_tables_need_no_editing(
    real_data, tmp_path, capsys, table, data, columns, clinical, first
):
    """The counts and medians are those of R's survfit, with the events reversed."""
    source = [data[0], str(real_data / data[1])] if data else []
    assert main(["init", str(tmp_path), "--clinical", str(real_data / "portals" / table), *source]) == 0
    printed, settings = capsys.readouterr().out, written(tmp_path)
    assert list(settings.cohort.columns.named.values()) == columns.split()
    assert settings.evaluate.clinical == clinical.split()
    assert f"\n{first}" in printed
    assert "CHECK" not in printed


def test_a_sequencing_series_gets_its_table_of_counts(tmp_path):
    text = family(
        {"GSM1": {}, "GSM2": {}}, ["!Series_supplementary_file = ftp://old.invalid/raw_counts.txt.gz"]
    )
    put(tmp_path / SOFT, text.replace("!Sample_title", "!Sample_data_row_count = 0\n!Sample_title"))
    assert main(["init", str(tmp_path), SERIES, "--mirror", str(tmp_path)]) == 0
    assert written(tmp_path).cohort.supplement == "raw_counts.txt.gz"
