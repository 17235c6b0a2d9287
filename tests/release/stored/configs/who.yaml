# The GALA paper's example: deaths by age, mortality and government health spending in 194 countries.
# docs/association.md describes the two tables, which are not shipped. Run it with the target `la`.
outdir: results/who

cohort:
  matrix: resources/who/who_gho_2012.tsv.gz # countries × WHO indicators
  clinical: resources/who/who_gala_triplets.tsv # country, GGE, FD75, MD70, FMR_derived, MMR_derived

la:
  scans:
    - {name: figure3, x: [FD75], y: [FMR_derived], z: [GGE]}
    - {name: figure5, x: [MD70], y: [MMR_derived], z: [GGE]}
    # A list of x with one y and one z is also drawn in its order.
    - name: women_by_age
      y: [FMR_derived]
      z: [GGE]
      x:
        - LIFE_0000000032.AGELT1.FMLE
        - LIFE_0000000032.AGE1-4.FMLE
        - LIFE_0000000032.AGE5-9.FMLE
        - LIFE_0000000032.AGE10-14.FMLE
        - LIFE_0000000032.AGE15-19.FMLE
        - LIFE_0000000032.AGE20-24.FMLE
        - LIFE_0000000032.AGE25-29.FMLE
        - LIFE_0000000032.AGE30-34.FMLE
        - LIFE_0000000032.AGE35-39.FMLE
        - LIFE_0000000032.AGE40-44.FMLE
        - LIFE_0000000032.AGE45-49.FMLE
        - LIFE_0000000032.AGE50-54.FMLE
        - LIFE_0000000032.AGE55-59.FMLE
        - LIFE_0000000032.AGE60-64.FMLE
        - LIFE_0000000032.AGE65-69.FMLE
        - LIFE_0000000032.AGE70-74.FMLE
        - LIFE_0000000032.AGE75-79.FMLE
        - LIFE_0000000032.AGE80-84.FMLE
        - LIFE_0000000032.AGE85-89.FMLE
        - LIFE_0000000032.AGE90-94.FMLE
        - LIFE_0000000032.AGE95-99.FMLE
        - LIFE_0000000032.AGE100PLUS.FMLE
    - name: men_by_age
      y: [MMR_derived]
      z: [GGE]
      x:
        - LIFE_0000000032.AGELT1.MLE
        - LIFE_0000000032.AGE1-4.MLE
        - LIFE_0000000032.AGE5-9.MLE
        - LIFE_0000000032.AGE10-14.MLE
        - LIFE_0000000032.AGE15-19.MLE
        - LIFE_0000000032.AGE20-24.MLE
        - LIFE_0000000032.AGE25-29.MLE
        - LIFE_0000000032.AGE30-34.MLE
        - LIFE_0000000032.AGE35-39.MLE
        - LIFE_0000000032.AGE40-44.MLE
        - LIFE_0000000032.AGE45-49.MLE
        - LIFE_0000000032.AGE50-54.MLE
        - LIFE_0000000032.AGE55-59.MLE
        - LIFE_0000000032.AGE60-64.MLE
        - LIFE_0000000032.AGE65-69.MLE
        - LIFE_0000000032.AGE70-74.MLE
        - LIFE_0000000032.AGE75-79.MLE
        - LIFE_0000000032.AGE80-84.MLE
        - LIFE_0000000032.AGE85-89.MLE
        - LIFE_0000000032.AGE90-94.MLE
        - LIFE_0000000032.AGE95-99.MLE
        - LIFE_0000000032.AGE100PLUS.MLE
    - {name: all_pairs, z: [GGE], min_complete: 0.9}
