cohort_add_folders(command)
