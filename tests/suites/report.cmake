# The report's page in Chromium.
add_driver_test(report/browser unittest tests.browser.test_page)
set_tests_properties(report/browser PROPERTIES LABELS full)
